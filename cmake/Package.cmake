# What is handed to users: the CMake package in the prefix, and CPack's .deb and tarball.

include(CMakePackageConfigHelpers)
set(package_folder ${SOFTDPA_PREFIX}/lib/cmake/softdpa)
foreach(file softdpaConfig.cmake DpaProgram.cmake)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${file} ${package_folder}/${file} COPYONLY)
endforeach()
# No release breaks a program that was written against an earlier one.
write_basic_package_version_file(${package_folder}/softdpaConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)

foreach(file LICENSE README.md)
  configure_file(${file} ${SOFTDPA_PREFIX}/share/doc/softdpa/${file} COPYONLY)
endforeach()
softdpa_stage(manual ${PROJECT_SOURCE_DIR}/docs share/doc/softdpa/docs)

# Shared libraries are found by dpkg-shlibdeps. These are the programs and headers that we use.
file(STRINGS scripts/packages.txt depends REGEX "^run ")
list(TRANSFORM depends REPLACE "^run " "")
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The softdpa project")
set(CPACK_PACKAGE_FILE_NAME softdpa-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
    "Builds and runs programs for the DPA of a BlueField-3 with no card, and checks them.")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageFormats.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gdb-multiarch, meson")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
