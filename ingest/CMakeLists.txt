benchgate_library(ingest LINKS benchgate_codec PACKAGES libsodium)
