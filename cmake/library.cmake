# benchgate_library(NAME [LINKS target...] [PACKAGES pkg-config-name...])
#
# Makes the static library benchgate_NAME of every C file in and below the current folder, main.c aside.
function(benchgate_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINKS;PACKAGES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(benchgate_${name} STATIC ${sources})
  target_link_libraries(benchgate_${name} PUBLIC ${arg_LINKS})
  foreach(package IN LISTS arg_PACKAGES)
    pkg_check_modules(${package} REQUIRED IMPORTED_TARGET GLOBAL ${package})
    target_link_libraries(benchgate_${name} PUBLIC PkgConfig::${package})
  endforeach()
endfunction()
