find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
find_path(JSON_HEADERS nlohmann/json.hpp REQUIRED)
find_path(DLPACK_HEADERS dlpack/dlpack.h REQUIRED)
find_path(NVTX_HEADERS nvtx3/nvToolsExt.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(NVTX_HEADERS)
    set_source_files_properties(base/observe/nvtx.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${NVTX_HEADERS}")
else()
    message(STATUS "No NVTX header was found, so Nsight will show no ranges")
endif()

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER runtime_sources EXCLUDE REGEX "/runtime/(algorithms|python)/")

# Apart from the library, so that brinfo and the tests can reach what it does not export.
add_library(brook_runtime OBJECT ${runtime_sources})
brook_compile_by_folder(brook_runtime ${runtime_sources})
# These take the runtime's Device into the namespace that has Brook+'s.
set_source_files_properties(api/basic_stream.cpp api/hooks.cpp compat/brookgpu/functions.cpp PROPERTIES UNITY_GROUP edge)
brook_compile_sources(brook_runtime api/library/kernels.br)
target_include_directories(brook_runtime PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(brook_runtime SYSTEM PUBLIC ${OPENCL_HEADERS} ${JSON_HEADERS} ${DLPACK_HEADERS})
target_include_directories(brook_runtime SYSTEM PRIVATE ${CEREAL_HEADERS})
target_compile_definitions(brook_runtime PRIVATE BROOK_VERSION="${PROJECT_VERSION}")
target_link_libraries(brook_runtime PUBLIC brook_core Threads::Threads)
set_target_properties(brook_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Finishes the shared library `name`, and its static twin `name`_static.
function(brook_publish_library name)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    # Devices and their threads outlive a module that loaded the library.
    target_link_options(${name} PRIVATE LINKER:--no-undefined,-z,nodelete LINKER:--version-script=${exports})
    set_target_properties(${name} PROPERTIES VERSION ${BROOK_FORMAT}.${PROJECT_VERSION_PATCH} SOVERSION ${BROOK_FORMAT}
                          LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)
    set_target_properties(${name}_static PROPERTIES
                          OUTPUT_NAME ${name} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    foreach(target ${name} ${name}_static)
        target_include_directories(${target} INTERFACE
                                   $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
        add_library(Brook::${target} ALIAS ${target})
    endforeach()
endfunction()

add_library(brook SHARED)
target_link_libraries(brook PRIVATE brook_runtime)
add_library(brook_static STATIC $<TARGET_OBJECTS:brook_runtime> $<TARGET_OBJECTS:brook_core>)
target_link_libraries(brook_static INTERFACE ${static_libraries})
brook_publish_library(brook)

add_subdirectory(algorithms)
