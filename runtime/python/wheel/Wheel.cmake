# What the wheel holds beside the Python files. It is laid out like an installed tree:
# brook/bin, brook/lib and brook/include.

# This brcc has Clang, LLVM and lld inside it. Their CMake targets would bring the shared
# libraries along, so it takes the archives themselves, which lld searches in any order.
find_package(Clang REQUIRED CONFIG HINTS /usr/lib/llvm-19)
file(GLOB archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a
     ${LLVM_LIBRARY_DIR}/liblldELF.a ${LLVM_LIBRARY_DIR}/liblldCommon.a)
add_executable(brcc_alone $<TARGET_OBJECTS:brcc> wheel/do_nothing.cpp)
# For link-time optimisation, lld names the plug-in Polly and starts all of LLVM's targets. brcc
# gives it only machine code, and the other targets would be a third of the wheel.
set(unused _Z18getPollyPluginInfov)
list(REMOVE_ITEM LLVM_TARGETS_TO_BUILD X86)
foreach(target IN LISTS LLVM_TARGETS_TO_BUILD)
    list(FILTER archives EXCLUDE REGEX "libLLVM${target}(CodeGen|AsmParser|Desc|Info)\\.a$")
    foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
        list(APPEND unused LLVMInitialize${target}${part})
    endforeach()
endforeach()
list(TRANSFORM unused REPLACE ".+" "LINKER:--defsym=\\0=brookDoNothing")
add_dependencies(brcc_alone brcc)
target_link_libraries(brcc_alone PRIVATE $<TARGET_FILE:brook_compiler> brook_core ${archives} -l:libzstd.a Threads::Threads)
target_link_options(brcc_alone PRIVATE -B${LLVM_TOOLS_BINARY_DIR} -fuse-ld=lld LINKER:--gc-sections,--as-needed ${unused})
set_target_properties(brcc_alone PROPERTIES OUTPUT_NAME brcc RUNTIME_OUTPUT_DIRECTORY alone)

# These become commands of the environment. Its brcc does not, since it could build no programs.
set(commands brinfo brrun)
foreach(name IN LISTS commands)
    install(PROGRAMS wheel/command.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${name})
endforeach()

# NVIDIA's wheels put NVRTC, cuBLAS and cuFFT in these folders, where dlopen then finds them.
set(folders cu13 cuda_nvrtc cublas cufft)
list(TRANSFORM folders REPLACE ".+" "$ORIGIN/../../nvidia/\\0/lib")
set_target_properties(brcc_alone ${commands} brook brook_algorithms PROPERTIES
                      INSTALL_RPATH "$ORIGIN/../lib;${folders}" INSTALL_RPATH_USE_LINK_PATH OFF)
set_target_properties(_brook PROPERTIES INSTALL_RPATH $ORIGIN/lib INSTALL_RPATH_USE_LINK_PATH OFF)
# A wheel has no links, so each library has just its soname.
set_target_properties(brook brook_algorithms PROPERTIES VERSION ${BROOK_FORMAT})

add_custom_target(brook_wheel DEPENDS _brook brcc_alone ${commands})
install(TARGETS _brook LIBRARY DESTINATION brook)
install(TARGETS brcc_alone ${commands} brook brook_algorithms
        RUNTIME DESTINATION brook/bin LIBRARY DESTINATION brook/lib NAMELINK_SKIP)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION brook)

# Not every system has these two, or has them under the same names.
install(CODE [[
    file(GET_RUNTIME_DEPENDENCIES LIBRARIES $<TARGET_FILE:brook_algorithms> RESOLVED_DEPENDENCIES_VAR found
         PRE_INCLUDE_REGEXES "^lib(png|jpeg)" PRE_EXCLUDE_REGEXES ".*")
    foreach(library IN LISTS found)
        cmake_path(GET library FILENAME soname)
        file(REAL_PATH ${library} library)
        file(INSTALL ${library} DESTINATION ${CMAKE_INSTALL_PREFIX}/brook/lib RENAME ${soname})
    endforeach()]])

# The notices of what has been copied in, as Debian has them.
foreach(package llvm-19-dev libzstd-dev libpng-dev libjpeg-dev libcereal-dev nlohmann-json3-dev)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${SKBUILD_METADATA_DIR}/licenses
            RENAME ${package} OPTIONAL)
endforeach()
