file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(benchgate_kernels STATIC ${sources})
target_link_libraries(benchgate_kernels PUBLIC m ${CMAKE_DL_LIBS})

if(BENCHGATE_CUDA)
  find_package(CUDAToolkit 11.8 QUIET)
endif()
if(BENCHGATE_CUDA AND CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cudart_static
   AND TARGET CUDA::cublasLt)
  message(STATUS "Building the collector with CUDA ${CUDAToolkit_VERSION}")
  add_subdirectory(cuda)
elseif(BENCHGATE_CUDA)
  message(STATUS "Building the collector for the CPU alone: found no CUDA 11.8 or later with nvcc and cuBLASLt")
endif()
