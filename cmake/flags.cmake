# Compiler flags for every target.

add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR})

set(warnings -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wwrite-strings)
if(BENCHGATE_WERROR)
  list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings}>")

# Fused multiply-add would let one input give different verdicts on different processors.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-ffp-contract=off;-fstack-protector-strong>")

if(BENCHGATE_SANITIZE)
  set(BENCHGATE_CUDA OFF)
  set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O1 -g1")
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${sanitizers}>")
  add_link_options(${sanitizers})
else()
  # Debian's hardening. Some compilers define the macro by themselves.
  add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:C>,$<NOT:$<CONFIG:Debug>>>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
  add_link_options(LINKER:-z,relro,-z,now)
endif()
