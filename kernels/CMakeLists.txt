file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(benchgate_kernels STATIC ${sources})
target_link_libraries(benchgate_kernels PUBLIC m)
install(FILES benchgate.h TYPE INCLUDE)
