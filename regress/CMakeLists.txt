benchgate_library(regress LINKS benchgate_core)

add_executable(verdict_speed EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/bench/verdict_speed.c)
target_link_libraries(verdict_speed PRIVATE benchgate_regress)
