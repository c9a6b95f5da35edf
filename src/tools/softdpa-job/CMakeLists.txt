# Without it, each rank of a job prints a summary of its own.
pkg_check_modules(PMIX IMPORTED_TARGET pmix>=4)
if(PMIX_FOUND)
  softdpa_add_tool(softdpa-job FOLDER libexec LIBRARIES softdpa_check PkgConfig::PMIX)
endif()
