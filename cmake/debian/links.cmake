# Adds the .deb's links to the tree that CPack has staged.
foreach(file bin/softdpa share/bash-completion/completions/softdpa share/doc/softdpa)
  set(link ${CPACK_TEMPORARY_DIRECTORY}/usr/${file})
  cmake_path(GET link PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${CPACK_PACKAGING_INSTALL_PREFIX}/${file} ${link} SYMBOLIC)
endforeach()
