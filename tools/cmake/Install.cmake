# What is installed and packaged. Every path in the tree is relative, so that it can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS brcc brinfo brrun brook brook_static brook_algorithms brook_algorithms_static EXPORT Brook
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(FILES docs/brcc.1 docs/brinfo.1 docs/brrun.1 DESTINATION share/man/man1)
install(FILES README.md DESTINATION share/doc/brook)
install(DIRECTORY docs samples DESTINATION share/doc/brook PATTERN *.1 EXCLUDE)
install(CODE "set(ROOT \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")\nset(STATIC_NEEDS \"${STATIC_NEEDS}\")")
install(SCRIPT tools/cmake/OldLayout.cmake)

# The build tree is a package too.
set(package lib/cmake/Brook)
foreach(name BrookConfig BrookSources)
    configure_file(tools/cmake/${name}.cmake ${package}/${name}.cmake COPYONLY)
    install(FILES tools/cmake/${name}.cmake DESTINATION ${package})
endforeach()
write_basic_package_version_file(${package}/BrookConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/${package}/BrookConfigVersion.cmake DESTINATION ${package})
export(EXPORT Brook NAMESPACE Brook:: FILE ${PROJECT_BINARY_DIR}/${package}/BrookTargets.cmake)
install(EXPORT Brook NAMESPACE Brook:: FILE BrookTargets.cmake DESTINATION ${package})

function(add_pkg_config_file name library description requires static_needs)
    configure_file(tools/cmake/brook.pc.in lib/pkgconfig/${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc DESTINATION lib/pkgconfig)
endfunction()
add_pkg_config_file(brook brook "The runtime for Brook stream kernels" "" "${STATIC_NEEDS}")
add_pkg_config_file(brook-algorithms brook_algorithms "Brook's standard library" "brook = ${PROJECT_VERSION}"
                    "-lpng -ljpeg")

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB TGZ)
    set(CPACK_PACKAGE_NAME brook)
    set(CPACK_PACKAGE_VENDOR "The Brook project")
    set(CPACK_PACKAGE_CONTACT "The Brook project")
    set(CPACK_PACKAGE_FILE_NAME brook-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_PACKAGE_DESCRIPTION
        "brcc compiles kernels for CUDA, OpenCL and the CPU, and libbrook runs them.")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    # Other packages depend on this name, which goes away when the format changes.
    set(library libbrook${BROOK_FORMAT})
    set(CPACK_DEBIAN_PACKAGE_PROVIDES "${library} (= ${PROJECT_VERSION})")
    file(CONFIGURE OUTPUT debian/shlibs CONTENT
         "libbrook ${BROOK_FORMAT} ${library} (>= ${PROJECT_VERSION})
libbrook_algorithms ${BROOK_FORMAT} ${library} (>= ${PROJECT_VERSION})\n")
    set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs)
    # dpkg-shlibdeps misses libLLVM, which brcc finds through a link in another package. Static
    # programs link zlib, libpng and libjpeg.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | c++-compiler, libllvm19, zlib1g-dev, libpng-dev, libjpeg-dev")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ocl-icd-libopencl1)
    include(CPack)
endif()
