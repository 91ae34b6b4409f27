set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/programs)

set(back_ends cuda opencl cpu cpu/x86-64-v3 cpu/x86-64 reference)

function(add_test_on_back_ends name)
    foreach(back_end IN LISTS back_ends)
        string(REPLACE / - label ${back_end})
        set(folder ${CMAKE_CURRENT_BINARY_DIR}/work/${label})
        file(MAKE_DIRECTORY ${folder})
        add_test(NAME ${name}.${label}
                 COMMAND ${PROJECT_SOURCE_DIR}/tests/on_back_end $<TARGET_FILE:brinfo> ${back_end} ${ARGN}
                 WORKING_DIRECTORY ${folder})
        set_tests_properties(${name}.${label} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS ${label})
    endforeach()
endfunction()

# A program checks its own results, and must not meet a run-time error on the way.
function(add_program_test group source)
    cmake_path(GET source STEM name)
    add_executable(${group}_${name})
    brook_add_sources(${group}_${name} ${source})
    add_test_on_back_ends(${group}.${name} ${PROJECT_SOURCE_DIR}/tests/check_program $<TARGET_FILE:${group}_${name}>)
endfunction()

file(GLOB samples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/*.br)
file(GLOB corpus CONFIGURE_DEPENDS corpus/*.br)
foreach(group samples corpus)
    foreach(source IN LISTS ${group})
        add_program_test(${group} ${source})
    endforeach()
endforeach()
