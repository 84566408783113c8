benchgate_library(core LINKS m)
target_compile_definitions(benchgate_core PUBLIC BENCHGATE_VERSION="${PROJECT_VERSION}")
benchgate_embed(benchgate_core COMPLETION_SCRIPT manual_completion.bash)
