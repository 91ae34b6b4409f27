# These tests run on the wheel, in a new environment. Each takes the cases of one device, which have
# its name among their parameters.
if(NOT BROOK_PYTHON)
    add_test(NAME python.wheel COMMAND sh -c "echo 'BROOK_PYTHON is off'; exit 77")
    set_tests_properties(python.wheel PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()
set(run ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR})

# With these, ccache finds what this build has compiled.
set(alike CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER BROOK_WARNINGS_ARE_ERRORS)
set(definitions "")
foreach(name IN LISTS alike)
    list(APPEND definitions "${name}=${${name}}")
endforeach()
add_test(NAME python.wheel COMMAND ${run} wheel ${definitions})
set_tests_properties(python.wheel PROPERTIES FIXTURES_SETUP wheel COST 1000 TIMEOUT 3600)

function(add_python_test name cases)
    add_test(NAME python.${name} COMMAND ${run} test ${ARGN} "${cases}")
    set_tests_properties(python.${name} PROPERTIES FIXTURES_REQUIRED wheel SKIP_RETURN_CODE 77 COST 100)
endfunction()

set(large "(torch or jax or cupy)")
add_python_test(cpu "not ${large} and not opencl and not cuda")
add_python_test(opencl "not ${large} and opencl")
add_python_test(cuda "not ${large} and cuda")

# These download some gigabytes, or compile everything again.
add_python_test(libraries.cpu "${large} and not cuda" --libraries)
add_python_test(libraries.cuda "${large} and cuda" --libraries)
add_test(NAME python.from_git COMMAND ${run} git)
set_tests_properties(python.libraries.cpu python.libraries.cuda PROPERTIES RESOURCE_LOCK python_libraries)
set_tests_properties(python.libraries.cpu python.libraries.cuda python.from_git
                     PROPERTIES LABELS long TIMEOUT 3600 SKIP_RETURN_CODE 77)
