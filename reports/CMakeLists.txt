benchgate_library(reports LINKS benchgate_core)
