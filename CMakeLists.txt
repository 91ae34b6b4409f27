cmake_minimum_required(VERSION 3.25)

# The minor version is the format's number, so that every rule on versions follows the format.
set(format_header ${CMAKE_CURRENT_SOURCE_DIR}/include/brook/core/format.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${format_header})
file(STRINGS ${format_header} BROOK_FORMAT REGEX "^#define BROOK_FORMAT ")
string(REGEX MATCH "[0-9]+" BROOK_FORMAT "${BROOK_FORMAT}")
project(Brook VERSION 0.${BROOK_FORMAT}.0
        DESCRIPTION "Compiler and runtime for Brook stream kernels" LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
    find_package(GTest CONFIG QUIET)
endif()
option(BROOK_BUILD_TESTS "Build the tests, which need GoogleTest" ${GTest_FOUND})
option(BROOK_BUILD_BENCHMARKS "Build the benchmarks whose peers' compilers are found" OFF)
option(BROOK_PYTHON "Build the Python package, which needs nanobind" OFF)
option(BROOK_INSTALL "Add the rules that install and package Brook" ON)
option(BROOK_FUZZ "Link the fuzz targets to libFuzzer, as tools/fuzz does" OFF)
set(BROOK_SANITIZE "" CACHE STRING "The sanitizers for all but the compiler, as in tools/sanitize")
option(BROOK_UNITY_BUILD "Compile the files of each folder as one, which makes a first build faster" OFF)
option(BROOK_WARNINGS_ARE_ERRORS "Compile with -Werror" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-ffp-contract=off>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>) # It misreads std::string.
endif()
if(BROOK_WARNINGS_ARE_ERRORS)
    add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror>)
endif()

# brcc finds the headers and the library beside its own folder.
file(REMOVE ${PROJECT_BINARY_DIR}/include) # Only if it is a link, which would lead into the sources.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/brook)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} include/brook/*)
foreach(header IN LISTS headers)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} SYMBOLIC)
endforeach()

include(tools/cmake/BrookSources.cmake)
include(tools/cmake/Unity.cmake)

find_package(Threads REQUIRED)

# What a static libbrook links to.
set(static_libraries pthread ${CMAKE_DL_LIBS} m z)
list(TRANSFORM static_libraries PREPEND -l OUTPUT_VARIABLE STATIC_NEEDS)
list(JOIN STATIC_NEEDS " " STATIC_NEEDS)

add_subdirectory(compiler)
if(BROOK_SANITIZE)
    add_compile_options(-fsanitize=${BROOK_SANITIZE} -fno-sanitize-recover=all -g1)
    add_link_options(-fsanitize=${BROOK_SANITIZE})
endif()
add_subdirectory(runtime)
add_subdirectory(tools)
if(BROOK_PYTHON)
    add_subdirectory(runtime/python)
endif()

set(ROOT ${PROJECT_BINARY_DIR})
include(tools/cmake/OldLayout.cmake)
if(BROOK_INSTALL)
    include(tools/cmake/Install.cmake)
endif()

if(BROOK_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
