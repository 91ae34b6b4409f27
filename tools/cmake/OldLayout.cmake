# Gives the tree at ROOT the names that the originals' makefiles look for, so that it can serve as
# their BROOKROOT. STATIC_NEEDS is what the static library links to.
function(add_link name target)
    file(CREATE_LINK ${target} ${ROOT}/${name} SYMBOLIC)
endfunction()

# Programs from Windows spell Stream.h so. On a disk that ignores case, it is there already.
if(NOT EXISTS ${ROOT}/include/brook/stream.h)
    file(CONFIGURE OUTPUT ${ROOT}/include/brook/stream.h CONTENT "#include \"Stream.h\"\n")
endif()

# A system's own folders are no place for such names.
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND NOT ROOT STREQUAL PROJECT_BINARY_DIR)
    set(ROOT ${ROOT}/lib/brook)
    file(MAKE_DIRECTORY ${ROOT}/bin ${ROOT}/lib)
    add_link(include ../../include)
    add_link(bin/brcc ../../../bin/brcc)
    foreach(name libbrook.so libbrook.a)
        add_link(lib/${name} ../../${name})
    endforeach()
endif()
file(MAKE_DIRECTORY ${ROOT}/bin ${ROOT}/lib ${ROOT}/sdk)

# Brook+
foreach(folder bin include lib)
    add_link(sdk/${folder} ../${folder})
endforeach()
add_link(bin/brcc_d brcc)
foreach(name brook_d brook_cal brook_cal_d)
    add_link(lib/lib${name}.so libbrook.so)
endforeach()

# BrookGPU's makefiles take their rules from its tree.
foreach(name common.mk config/DetectOS.mk config/Linux.mk)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/../make/${name} ${ROOT}/${name} COPYONLY)
endforeach()

# BrookGPU kept static libraries in bin. The first is a linker script; the rest are empty.
file(CONFIGURE OUTPUT ${ROOT}/bin/libbrook.a CONTENT "INPUT(../lib/libbrook.a ${STATIC_NEEDS})\n")
foreach(name cpu gpu ogl gles GLEE)
    file(CONFIGURE OUTPUT ${ROOT}/bin/lib${name}.a CONTENT "!<arch>\n")
endforeach()
