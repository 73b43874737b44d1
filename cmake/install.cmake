# Installs the library with its headers, manual, CMake package and pkg-config file, and makes CPack's archives.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/whitecap)

# Any target that joins the export set whitecap-targets is found by find_package(whitecap) as whitecap::NAME.
install(TARGETS whitecap EXPORT whitecap-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/whitecap TYPE INCLUDE)
install(FILES LICENSE NOTICE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN site EXCLUDE)
install(DIRECTORY clients/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/clients)
install(EXPORT whitecap-targets NAMESPACE whitecap:: FILE whitecap-config.cmake DESTINATION ${package_folder})
# A project that asks for an earlier minor version still compiles.
write_basic_package_version_file(whitecap-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/whitecap-config-version.cmake DESTINATION ${package_folder})

# The pkg-config file finds the prefix from its own place, so that an installed tree can be moved.
set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_include ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/whitecap.pc.in whitecap.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/whitecap.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  # Without this tool CPack would make a .deb that names no dependencies.
  find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
  if(DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  set(CPACK_PACKAGE_CONTACT "The Whitecap developers")
  set(CPACK_PACKAGE_VENDOR "The Whitecap developers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                  WORLD_READ WORLD_EXECUTE)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS g++) # For hooks on the CPU.
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
