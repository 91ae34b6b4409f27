add_executable(brinfo brinfo/main.cpp brinfo/check.cpp brinfo/arithmetic.cpp)
brook_compile_sources(brinfo brinfo/probe.br)
add_executable(Brook::brinfo ALIAS brinfo)
target_link_libraries(brinfo PRIVATE brook_runtime)
target_compile_definitions(brinfo PRIVATE BROOK_VERSION="${PROJECT_VERSION}")

add_executable(brrun brrun/main.cpp)
add_executable(Brook::brrun ALIAS brrun)
target_include_directories(brrun PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(brrun PRIVATE brook)
target_compile_definitions(brrun PRIVATE BROOK_VERSION="${PROJECT_VERSION}")
set_target_properties(brrun PROPERTIES INSTALL_RPATH $ORIGIN/../lib)

# The fuzzers are built with Clang, which may lack the OpenMP that the benchmarks need.
if(BROOK_BUILD_BENCHMARKS OR (BROOK_BUILD_TESTS AND NOT BROOK_FUZZ))
    add_subdirectory(benchmarks)
endif()
