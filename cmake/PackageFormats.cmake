# CPack reads this once for each format. Our libraries have the names of DOCA's and rdma-core's, so
# the .deb keeps them in a folder of its own, and puts only links to softdpa itself in /usr.
if(CPACK_GENERATOR STREQUAL DEB)
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/softdpa)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/links.cmake)
endif()
