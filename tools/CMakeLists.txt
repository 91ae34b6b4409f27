add_executable(brinfo brinfo/main.cpp brinfo/check.cpp brinfo/arithmetic.cpp)
brook_compile_sources(brinfo brinfo/probe.br)
add_executable(Brook::brinfo ALIAS brinfo)
target_link_libraries(brinfo PRIVATE brook_runtime)
target_compile_definitions(brinfo PRIVATE BROOK_VERSION="${PROJECT_VERSION}")

# The fuzzers are built with Clang, which may lack the OpenMP that the benchmarks need.
if(BROOK_BUILD_BENCHMARKS OR (BROOK_BUILD_TESTS AND NOT BROOK_FUZZ))
    add_subdirectory(benchmarks)
endif()
