benchgate_library(codec LINKS benchgate_core PACKAGES libcjson yaml-0.1)
