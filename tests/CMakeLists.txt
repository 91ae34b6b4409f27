find_package(GTest CONFIG REQUIRED)
find_package(Python 3.10 REQUIRED)
find_package(CUDAToolkit QUIET)
include(GoogleTest)

# The compiler's tests link Clang, beside which PoCL crashes, so they run no kernel.
file(GLOB compiler_tests CONFIGURE_DEPENDS compiler/*.cpp)
add_executable(compiler_tests ${compiler_tests})
brook_compile_by_folder(compiler_tests ${compiler_tests})
target_link_libraries(compiler_tests PRIVATE brook_compiler GTest::gmock_main)
target_include_directories(compiler_tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/include)
target_include_directories(compiler_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(compiler_tests PRIVATE BROOK_DIAGNOSTICS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/diagnostics"
                           BROOK_SAMPLE_MODULE="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/cases/sample.brm")
set_target_properties(compiler_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
gtest_discover_tests(compiler_tests TEST_PREFIX compiler. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)

file(GLOB command_tests CONFIGURE_DEPENDS commands/test_*.py)
foreach(source IN LISTS command_tests)
    cmake_path(GET source STEM name)
    add_test(NAME commands.${name} COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/commands/run ${name})
    set_tests_properties(commands.${name} PROPERTIES SKIP_RETURN_CODE 77 COST 100
                         ENVIRONMENT "BROOK_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};NVTX_HEADERS=${NVTX_HEADERS}")
endforeach()
set_tests_properties(commands.test_fetch_content PROPERTIES COST 1000) # The longest starts first.

add_library(random_harness STATIC random/harness.cpp random/values.cpp)
target_link_libraries(random_harness PRIVATE brook)
set(random ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/random/run --build ${PROJECT_BINARY_DIR})
add_test(NAME random.cpu COMMAND ${random} --count 50)
add_test(NAME random.slabs COMMAND ${random} --first 61 --count 25 cpu,cpu cpu,reference,cpu cpu,mpich,5)
add_test(NAME random.gpu COMMAND ${random} --first 51 --count 5 opencl@0 opencl:0 cuda cuda@0 cuda:0)
add_test(NAME random.meaning COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/random/meaning.py
                                     --build ${PROJECT_BINARY_DIR} --count 4)
set(subscripts ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/random/subscripts.py --build ${PROJECT_BINARY_DIR})
add_test(NAME random.subscripts.cpu COMMAND ${subscripts} --count 30 reference cpu cpu@0 cpu@1 cpu@2 cpu,cpu,cpu)
add_test(NAME random.subscripts.gpu COMMAND ${subscripts} --first 31 --count 5 opencl@0 opencl@2 opencl:0 cuda@0 cuda@2 cuda:0)
set(results ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/random/results.py --build ${PROJECT_BINARY_DIR})
add_test(NAME random.results.cpu COMMAND ${results} --count 16 reference cpu cpu+fused cpu,cpu,cpu cpu,cpu+fused)
add_test(NAME random.results.flawed COMMAND ${results} --first 100 --count 100 --flawed cpu)
add_test(NAME random.results.gpu COMMAND ${results} --first 21 --count 3 opencl cuda cuda+fused)
set_tests_properties(random.cpu random.slabs random.gpu random.meaning random.subscripts.cpu random.subscripts.gpu
                     random.results.cpu random.results.flawed random.results.gpu
                     PROPERTIES SKIP_RETURN_CODE 77 COST 100)

# random/plant_faults.py writes this source, whose definitions win over those of the libraries.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/planted.cpp PROPERTIES GENERATED ON)
add_executable(brcc_with_fault EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/planted.cpp $<TARGET_OBJECTS:brcc>)
target_compile_options(brcc_with_fault PRIVATE -O1 -w)
target_link_libraries(brcc_with_fault PRIVATE brook_compiler -Wl,--allow-multiple-definition)

# It is loaded already when the runtime asks for libcuda.so.1.
add_library(driver_double SHARED faults/double.cpp faults/cuda_double.cpp faults/opencl_double.cpp)
target_include_directories(driver_double PRIVATE ../runtime ../compiler ${OPENCL_HEADERS})
set_target_properties(driver_double PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY faults)
file(GLOB driver_tests CONFIGURE_DEPENDS faults/*_test.cpp)
add_executable(driver_tests ${driver_tests})
brook_compile_by_folder(driver_tests ${driver_tests})
brook_target_sources(driver_tests faults/kernels.br)
target_link_libraries(driver_tests PRIVATE driver_double brook_algorithms GTest::gmock_main)
target_compile_definitions(driver_tests PRIVATE BROOK_NVRTC_FOLDER="${PROJECT_BINARY_DIR}/nvrtc"
                           BROOK_VENDOR_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/faults/vendor")
set(vendor_names cublas.so cublas.so.12 cufft.so)
set(vendor_majors 13 12 13)
foreach(name major IN ZIP_LISTS vendor_names vendor_majors)
    add_library(double_of_${name} SHARED faults/vendor_double.cpp)
    target_compile_definitions(double_of_${name} PRIVATE BROOK_MAJOR=${major})
    target_link_libraries(double_of_${name} PRIVATE driver_double)
    set_target_properties(double_of_${name} PROPERTIES OUTPUT_NAME ${name} SUFFIX "" LIBRARY_OUTPUT_DIRECTORY faults/vendor)
    add_dependencies(driver_tests double_of_${name})
endforeach()
set_target_properties(driver_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY faults)
gtest_discover_tests(driver_tests TEST_PREFIX faults. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)

add_subdirectory(fuzz)
add_subdirectory(python)

# What follows needs no compiler to run, and goes into the bundle.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/programs)

# A locale whose decimals have a comma.
add_custom_command(OUTPUT locales/de_DE.UTF-8/LC_NUMERIC
                   COMMAND ${CMAKE_COMMAND} -E make_directory locales
                   COMMAND localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8)
add_custom_target(locales ALL DEPENDS locales/de_DE.UTF-8/LC_NUMERIC)

set(back_ends cuda opencl cpu cpu/x86-64-v3 cpu/x86-64 reference)

set(several_devices cpu,cpu cpu,reference,cpu cuda,cpu,cuda)

function(add_test_on_back_ends name)
    foreach(back_end IN LISTS back_ends)
        string(REGEX REPLACE "[/@+,]" - label ${back_end})
        string(REPLACE : -candidate- label ${label})
        set(folder ${CMAKE_CURRENT_BINARY_DIR}/work/${label})
        file(MAKE_DIRECTORY ${folder})
        add_test(NAME ${name}.${label}
            COMMAND ${PROJECT_SOURCE_DIR}/tests/on_back_end $<TARGET_FILE:brinfo> ${back_end} ${ARGN}
            WORKING_DIRECTORY ${folder})
        set(environment LOCPATH=${CMAKE_CURRENT_BINARY_DIR}/locales BRT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
        if(NOT name MATCHES "^(samples|runtime)")
            list(APPEND environment POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable) # It halves PoCL's compile time.
        endif()
        set_tests_properties(${name}.${label} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS ${label}
                             ENVIRONMENT "${environment}")
    endforeach()
endfunction()

# A program checks its own results, and must not meet a run-time error on the way.
function(add_program_test group source)
    cmake_path(GET source STEM name)
    add_executable(${group}_${name})
    brook_target_sources(${group}_${name} ${source})
    target_link_libraries(${group}_${name} PRIVATE brook_algorithms)
    if(group STREQUAL "corpus")
        target_compile_options(${group}_${name} PRIVATE -O1)
    endif()
    if(NOT group STREQUAL "nas")
        # Small calls reach the fast variants only when they are asked for.
        list(APPEND back_ends cuda@0 opencl@0 cpu@0 cpu@1 cpu@2 cpu/x86-64-v3@0 cpu/x86-64-v3@1)
        list(APPEND back_ends cuda+fused cpu+fused)
    endif()
    list(APPEND back_ends ${several_devices} cpu,cpu,cpu,cpu,cpu+fused cpu,mpich,3)
    if(group STREQUAL "corpus")
        list(APPEND back_ends opencl,cpu cpu,openmpi,2 cpu,mpich,5+fused)
    endif()
    if(name MATCHES "^(tiles_of|reduce_blocks)")
        list(APPEND back_ends cuda@1 cuda@2 cuda@3 opencl@1 opencl@2 opencl@3 oclgrind@0 oclgrind@1)
    elseif(name MATCHES "^(row_walks|close_gathers)")
        list(APPEND back_ends cpu@3 cpu/x86-64-v3@2 cpu/x86-64@0 cpu/x86-64@1)
    elseif(name MATCHES "^(schedules|hoisted_checks)")
        list(APPEND back_ends cuda@1 cuda@2 cuda@3 cuda:0 cuda:1 cuda:2 cuda:3 opencl@1 opencl@2 opencl:0 opencl:1 opencl:2)
    elseif(name MATCHES "^groups")
        list(APPEND back_ends oclgrind)
    endif()
    if(name STREQUAL tiles_of_loops)
        list(APPEND back_ends cuda:0 cuda:1 opencl:0)
    endif()
    if(group STREQUAL "corpus")
        list(APPEND back_ends intel)
    endif()
    if(name STREQUAL host_arithmetic_modes)
        list(APPEND back_ends opencl+fused)
    endif()
    set(command ${PROJECT_SOURCE_DIR}/tests/check_program $<TARGET_FILE:${group}_${name}>)
    if(name STREQUAL vortex_street)
        block()
            set(back_ends cuda cpu)
            add_test_on_back_ends(${group}.${name}_in_full ${command})
        endblock()
        list(APPEND command 20)
    endif()
    add_test_on_back_ends(${group}.${name} ${command})
endfunction()

file(GLOB samples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/*.br)
file(GLOB nas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/nas/*.br)
file(GLOB corpus CONFIGURE_DEPENDS corpus/*.br)
foreach(group samples nas corpus)
    foreach(source IN LISTS ${group})
        add_program_test(${group} ${source})
    endforeach()
endforeach()

add_executable(every_float)
brook_target_sources(every_float exhaustive/every_float.br)
target_link_libraries(every_float PRIVATE brook)
block()
    set(back_ends cuda cpu)
    add_test_on_back_ends(every_float $<TARGET_FILE:every_float>)
endblock()
set_tests_properties(every_float.cpu PROPERTIES TIMEOUT 3600)

# Gives a test's source the path of a module, as the macro BROOK_<name>_MODULE.
function(give_module_to source name path)
    set_property(SOURCE ${source} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
    set_property(SOURCE ${source} APPEND PROPERTY OBJECT_DEPENDS ${path})
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS "BROOK_${name}_MODULE=\"${path}\"")
endfunction()

# The same for one that brcc makes from `kernels`, with any further arguments as its options.
function(compile_module_for source name kernels)
    set(path ${CMAKE_CURRENT_BINARY_DIR}/${name}.brm)
    add_custom_command(OUTPUT ${path} COMMAND brcc --module ${ARGN} -o ${path} ${CMAKE_CURRENT_SOURCE_DIR}/${kernels}
                       DEPENDS brcc ${kernels} VERBATIM)
    give_module_to(${source} ${name} ${path})
endfunction()

file(GLOB runtime_tests CONFIGURE_DEPENDS runtime/*.cpp)
add_executable(runtime_tests ${runtime_tests})
brook_compile_by_folder(runtime_tests ${runtime_tests})
set_source_files_properties(runtime/brookgpu_test.cpp PROPERTIES UNITY_GROUP declared_by_hand)
brook_target_sources(runtime_tests runtime/kernels.br runtime/faulty.br)
brook_target_sources(runtime_tests runtime/fast_kernels.br OPTIONS --fast-math)
compile_module_for(runtime/c_api_test.cpp API modules/c_api.br)
compile_module_for(runtime/c_api_test.cpp SWAPPED modules/c_api.br -DSWAPPED)
target_link_libraries(runtime_tests PRIVATE brook_algorithms GTest::gmock_main ${CMAKE_DL_LIBS})
block()
    list(APPEND back_ends oclgrind intel)
    add_test_on_back_ends(runtime $<TARGET_FILE:runtime_tests>)
endblock()
set_tests_properties(runtime.oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel: brook_|Oclgrind - ")

file(GLOB algorithms_tests CONFIGURE_DEPENDS algorithms/*.cpp)
add_executable(algorithms_tests ${algorithms_tests})
brook_compile_by_folder(algorithms_tests ${algorithms_tests})
brook_target_sources(algorithms_tests algorithms/kernels.br)
target_include_directories(algorithms_tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/compiler)
target_link_libraries(algorithms_tests PRIVATE brook_algorithms GTest::gmock_main)
block()
    list(APPEND back_ends cpu+fused cuda+fused ${several_devices})
    add_test_on_back_ends(algorithms $<TARGET_FILE:algorithms_tests>)
endblock()

# These count the device's launches and bytes, so they link the runtime's parts too.
file(GLOB fusion_tests CONFIGURE_DEPENDS fusion/*.cpp)
add_executable(fusion_tests ${fusion_tests})
brook_compile_by_folder(fusion_tests ${fusion_tests})
brook_compile_sources(fusion_tests fusion/steps.br fusion/cells.br fusion/rows.br fusion/slabs.br fusion/stencils.br)
target_link_libraries(fusion_tests PRIVATE brook_algorithms_static brook_runtime GTest::gmock_main)
block()
    list(REMOVE_ITEM back_ends reference) # It never fuses.
    add_test_on_back_ends(fusion $<TARGET_FILE:fusion_tests>)
    set(back_ends ${several_devices} cpu,cpu,cpu,cpu,cpu opencl,cpu,opencl cpu,mpich,3)
    add_test_on_back_ends(fusion $<TARGET_FILE:fusion_tests> --gtest_filter=*Bits*:*RandomSequences*)
endblock()

file(GLOB runtime_parts_tests CONFIGURE_DEPENDS runtime_parts/*.cpp)
add_executable(runtime_parts_tests ${runtime_parts_tests})
brook_compile_by_folder(runtime_parts_tests ${runtime_parts_tests})
target_link_libraries(runtime_parts_tests PRIVATE brook_runtime GTest::gmock_main)
gtest_discover_tests(runtime_parts_tests TEST_PREFIX runtime_parts. TEST_FILTER -ModuleFile.* DISCOVERY_MODE PRE_TEST)

compile_module_for(runtime_parts/loaded_module_test.cpp FRESH modules/kernels.br)
give_module_to(runtime_parts/loaded_module_test.cpp FROZEN ${CMAKE_CURRENT_SOURCE_DIR}/modules/frozen.brm)
block()
    list(APPEND back_ends cuda@0 cuda@1 cuda@2 cpu@0 cpu@1 cpu+fused)
    add_test_on_back_ends(modules $<TARGET_FILE:runtime_parts_tests> --gtest_filter=ModuleFile.*)
endblock()

# tools/test leaves these out unless BROOK_LONG_TESTS is set.
get_directory_property(long_tests TESTS)
list(FILTER long_tests INCLUDE REGEX
     "test_fetch_content|test_hosts|\\.(opencl-cpu|cpu-openmpi-2|cpu-mpich-5-fused)$|^every_float|_in_full\\.|\\.intel$|(reduce_blocks|runtime)\\.oclgrind|oclgrind-1|^samples\\..*\\.opencl-0|^fusion\\.cpu-")
set_property(TEST ${long_tests} APPEND PROPERTY LABELS long)

# These take far longer to optimise than to run.
foreach(target compiler_tests runtime_tests runtime_parts_tests fusion_tests)
    target_compile_options(${target} PRIVATE -O0)
endforeach()
get_target_property(reference_kernels runtime_tests SOURCES)
list(FILTER reference_kernels INCLUDE REGEX "/kernels\\.cpp$")
set_source_files_properties(${reference_kernels} PROPERTIES COMPILE_OPTIONS -O2)

if(BROOK_INSTALL)
    block()
        include(sample_projects.cmake)
    endblock()
endif()
