# The samples that are projects of their own. Here they find the Brook that is being built.
file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/BrookConfig.cmake "")
file(COPY_FILE ${PROJECT_BINARY_DIR}/lib/cmake/Brook/BrookConfigVersion.cmake
     ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/BrookConfigVersion.cmake)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/projects)
set(check ${CMAKE_CURRENT_SOURCE_DIR}/check_program)

add_subdirectory(../samples/project samples/project)
add_test_on_back_ends(samples.project ${check} $<TARGET_FILE:norm_static>)

add_subdirectory(../samples/c samples/c)
add_test_on_back_ends(samples.c ${check} $<TARGET_FILE:falling> ${CMAKE_CURRENT_BINARY_DIR}/samples/c/kernels.brm)

if(CUDAToolkit_NVCC_EXECUTABLE)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
    add_subdirectory(../samples/thrust samples/thrust)
    set(back_ends cuda)
    add_test_on_back_ends(samples.thrust ${check} $<TARGET_FILE:between_thrust>)
endif()
