include(${CMAKE_CURRENT_LIST_DIR}/BrookTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/BrookSources.cmake)
