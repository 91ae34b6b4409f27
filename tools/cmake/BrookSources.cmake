# The functions that find_package(Brook) gives. docs/building.md describes them.
cmake_policy(VERSION 3.20...3.25)

# brook_target_sources(<target> [STATIC] <file.br>... [OPTIONS <brcc option>...])
function(brook_target_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 given STATIC "" OPTIONS)
    brook_compile_sources(${target} ${given_UNPARSED_ARGUMENTS} OPTIONS ${given_OPTIONS})
    set(runtime Brook::brook)
    if(given_STATIC)
        set(runtime Brook::brook_static)
    endif()
    # target_link_libraries would force its keyword form on the caller's own calls.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${runtime})
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${runtime})
endfunction()

# The same, without linking the runtime.
function(brook_compile_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    if(NOT CXX IN_LIST languages)
        message(FATAL_ERROR "Brook sources become C++. Add CXX to the LANGUAGES of project(), "
                            "or call enable_language(CXX) first.")
    endif()
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated/${target})
    set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
    set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
    _brook_macros_in_flags(more_macros)
    foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        cmake_path(GET source STEM LAST_ONLY name)
        cmake_path(GET source PARENT_PATH source_folder)
        # Files of one name may come from different folders.
        string(SHA1 hash "${source_folder}")
        string(SUBSTRING ${hash} 0 8 hash)
        set(prefix "${generated}/${hash}/${name}")
        file(MAKE_DIRECTORY "${generated}/${hash}")
        _brook_outputs_of("${source}" "${prefix}" outputs)
        add_custom_command(
            OUTPUT ${outputs}
            COMMAND Brook::brcc -MD -MF "${prefix}.d" -o "${prefix}" ${given_OPTIONS} "${source}"
                    "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>"
                    "$<$<BOOL:${macros}>:-D$<JOIN:${macros},;-D>>" ${more_macros}
            DEPENDS Brook::brcc "${source}"
            DEPFILE "${prefix}.d"
            COMMAND_EXPAND_LISTS VERBATIM)
        target_sources(${target} PRIVATE ${outputs})
        # Generated files have the same private names.
        set_source_files_properties(${outputs} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
        target_include_directories(${target} PRIVATE "${source_folder}")
        target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${generated}/${hash}>")
    endforeach()
endfunction()

# The -D options among the C++ flags, such as NDEBUG, which kernels must see as host code does.
function(_brook_macros_in_flags result)
    set(options "")
    foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE ITEMS "")
        string(TOUPPER "CMAKE_CXX_FLAGS_${config}" variable)
        string(REGEX REPLACE "_$" "" variable ${variable})
        separate_arguments(flags UNIX_COMMAND "${${variable}}")
        list(FILTER flags INCLUDE REGEX "^-D.")
        if(config)
            list(TRANSFORM flags REPLACE ".+" "$<$<CONFIG:${config}>:\\0>")
        endif()
        list(APPEND options ${flags})
    endforeach()
    set(${result} ${options} PARENT_SCOPE)
endfunction()

function(_brook_outputs_of source prefix result)
    cmake_path(REPLACE_EXTENSION source LAST_ONLY .h OUTPUT_VARIABLE own_header)
    if(source MATCHES "\\.brh$")
        set(${result} "${prefix}.hpp" PARENT_SCOPE)
    elseif(EXISTS "${own_header}")
        set(${result} "${prefix}.cpp" "${prefix}_gpu.h" PARENT_SCOPE)
    else()
        set(${result} "${prefix}.cpp" "${prefix}_gpu.h" "${prefix}.h" PARENT_SCOPE)
    endif()
endfunction()
