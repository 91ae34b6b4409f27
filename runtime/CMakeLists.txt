find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER runtime_sources EXCLUDE REGEX "/runtime/algorithms/")

# Apart from the library, so that brinfo and the tests can reach what it does not export.
add_library(brook_runtime OBJECT ${runtime_sources})
brook_compile_sources(brook_runtime library/kernels.br)
target_include_directories(brook_runtime PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(brook_runtime SYSTEM PRIVATE ${OPENCL_HEADERS})
target_link_libraries(brook_runtime PUBLIC brook_core OpenMP::OpenMP_CXX)
set_target_properties(brook_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(brook SHARED)
target_link_libraries(brook PRIVATE brook_runtime)
target_include_directories(brook INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_options(brook PRIVATE LINKER:--no-undefined)

add_library(brook_static STATIC $<TARGET_OBJECTS:brook_runtime> $<TARGET_OBJECTS:brook_core>)
set_target_properties(brook_static PROPERTIES OUTPUT_NAME brook ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_subdirectory(algorithms)
