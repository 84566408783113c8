benchgate_library(store LINKS benchgate_core benchgate_codec benchgate_sys PACKAGES libpq libsodium)
benchgate_embed(benchgate_store STORE_STATEMENTS statements/*.sql)
benchgate_embed(benchgate_store STORE_MIGRATIONS ${PROJECT_SOURCE_DIR}/migrations/*.sql)
benchgate_embed(benchgate_store STORE_VIEWS ${PROJECT_SOURCE_DIR}/sql/bench/*.sql)
