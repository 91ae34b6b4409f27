# brook_add_sources(<target> <file.br>... [OPTIONS <brcc option>...])
# Compiles Brook files into a target of this project.
function(brook_add_sources target)
    brook_compile_sources(${ARGV})
    target_link_libraries(${target} PRIVATE brook)
endfunction()

# The same, without linking the runtime.
function(brook_compile_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated/${target})
    file(MAKE_DIRECTORY ${folder})
    foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source STEM name)
        cmake_path(GET source PARENT_PATH source_folder)
        file(GLOB headers ${source_folder}/*.h ${source_folder}/*.brh)
        add_custom_command(
            OUTPUT ${folder}/${name}.cpp ${folder}/${name}.h ${folder}/${name}_gpu.h
            COMMAND brcc ${given_OPTIONS} -o ${folder}/${name} ${source}
            DEPENDS brcc ${source} ${headers}
            VERBATIM)
        target_sources(${target} PRIVATE ${folder}/${name}.cpp ${folder}/${name}.h)
        target_include_directories(${target} PRIVATE ${source_folder})
    endforeach()
    target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
