benchgate_library(sys LINKS benchgate_core PACKAGES libcurl)
