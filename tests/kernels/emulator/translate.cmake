# cmake -DIN=kernel.cu -DOUT=kernel.cpp [-DPLANT=text -DOVER=text] -P translate.cmake
#
# Rewrites the one thing in a CUDA source that is not C++, the brackets of a launch. With PLANT, also plants a fault.
file(READ ${IN} source)
string(REPLACE "<<<" " * emulator::Launch(" source "${source}")
string(REPLACE ">>>" ")" source "${source}")
if(DEFINED PLANT)
  string(FIND "${source}" "${OVER}" place)
  if(place EQUAL -1)
    message(FATAL_ERROR "${IN} no longer has '${OVER}', so the fault cannot be planted")
  endif()
  string(REPLACE "${OVER}" "${PLANT}" source "${source}")
endif()
file(WRITE ${OUT} "#include <cuda_runtime.h>\n#line 1 \"${IN}\"\n${source}")
