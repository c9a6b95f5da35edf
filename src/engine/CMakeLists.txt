softdpa_add_layer(engine USES base isa)
softdpa_tune_hot_path(softdpa_engine)

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  get_target_property(sources softdpa_engine SOURCES)
  list(FILTER sources EXCLUDE REGEX "/x86/[^/]*$")
  set_target_properties(softdpa_engine PROPERTIES SOURCES "${sources}")
endif()
