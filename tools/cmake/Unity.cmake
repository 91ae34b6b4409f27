# Most of a small file's compile time goes to its headers, so a folder's files share one pass over them.
# Their private names must differ. A source's UNITY_GROUP may be set afterwards to part it from the rest.
function(brook_compile_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${BROOK_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS ARGN)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME name)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
    endforeach()
endfunction()
