# What brcc and libbrook share. It is free of LLVM.
file(GLOB core_sources CONFIGURE_DEPENDS
     support/*.cpp module/*.cpp formulas/*.cpp ir/*.cpp analysis/*.cpp passes/*.cpp codegen/common/*.cpp codegen/emit/*.cpp codegen/gpu/*.cpp
     codegen/cpu/task_plan.cpp)

find_package(ZLIB REQUIRED)
find_path(CEREAL_HEADERS cereal/cereal.hpp REQUIRED)

add_library(brook_core STATIC ${core_sources})
brook_compile_by_folder(brook_core ${core_sources})
target_include_directories(brook_core PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(brook_core SYSTEM PRIVATE ${CEREAL_HEADERS})
target_link_libraries(brook_core PUBLIC ${CMAKE_DL_LIBS} ZLIB::ZLIB)
set_target_properties(brook_core PROPERTIES POSITION_INDEPENDENT_CODE ON)

find_package(Clang REQUIRED CONFIG HINTS /usr/lib/llvm-19)
if(NOT LLVM_VERSION_MAJOR EQUAL 19)
    message(FATAL_ERROR "Brook needs Clang 19, not ${LLVM_VERSION}; set Clang_DIR")
endif()
find_package(LLD REQUIRED CONFIG HINTS ${LLVM_DIR}/../lld)
find_package(Threads REQUIRED)

file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS frontend/*.cpp codegen/cpu/*.cpp host/*.cpp driver/*.cpp)
list(REMOVE_ITEM compiler_sources ${core_sources})
list(FILTER compiler_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(brook_compiler STATIC ${compiler_sources})
brook_compile_by_folder(brook_compiler ${compiler_sources})
# These need Clang's headers too.
set_source_files_properties(frontend/frontend.cpp frontend/syntax/read_syntax.cpp frontend/syntax/declaration_reader.cpp
                            frontend/syntax/function_reader.cpp host/raw_tokens.cpp PROPERTIES UNITY_GROUP clang)
target_include_directories(brook_compiler SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_link_libraries(brook_compiler PUBLIC brook_core lldELF clang-cpp LLVM Threads::Threads)
target_include_directories(brook_compiler PRIVATE ${PROJECT_SOURCE_DIR}/include)

add_executable(brcc driver/main.cpp)
target_link_libraries(brcc PRIVATE brook_compiler)
target_compile_definitions(brcc PRIVATE BROOK_VERSION="${PROJECT_VERSION}")
add_executable(Brook::brcc ALIAS brcc)
