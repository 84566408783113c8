benchgate_library(regress LINKS benchgate_core)
