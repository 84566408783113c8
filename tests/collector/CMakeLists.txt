benchgate_unit_tests(${CMAKE_CURRENT_SOURCE_DIR})
