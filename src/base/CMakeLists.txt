softdpa_add_layer(base PUBLIC_LIBRARIES fmt::fmt Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOFTDPA_VERSION=\"${PROJECT_VERSION}\";SOFTDPA_DOCA_VERSION=\"${SOFTDPA_DOCA_VERSION}\"")
