# Apart from libbrook, so that a program that uses none of it neither loads nor waits for it.
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp files/*.cpp)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.br)

add_library(brook_algorithms_parts OBJECT ${sources})
brook_compile_sources(brook_algorithms_parts ${kernels})
target_include_directories(brook_algorithms_parts PRIVATE .. ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/compiler)
target_link_libraries(brook_algorithms_parts PRIVATE PNG::PNG JPEG::JPEG)
set_target_properties(brook_algorithms_parts PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(brook_algorithms SHARED $<TARGET_OBJECTS:brook_algorithms_parts>)
target_link_libraries(brook_algorithms PUBLIC brook PRIVATE brook_core PNG::PNG JPEG::JPEG)
add_library(brook_algorithms_static STATIC $<TARGET_OBJECTS:brook_algorithms_parts>)
target_link_libraries(brook_algorithms_static INTERFACE png jpeg brook_static)
brook_publish_library(brook_algorithms)
