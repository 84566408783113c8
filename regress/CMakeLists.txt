benchgate_library(regress LINKS benchgate_core)

foreach(bench verdict_speed changes_speed)
  add_executable(${bench} EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/bench/${bench}.c)
  target_link_libraries(${bench} PRIVATE benchgate_regress)
endforeach()
