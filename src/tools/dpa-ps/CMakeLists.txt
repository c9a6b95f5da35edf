find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
softdpa_add_tool(dpa-ps LIBRARIES softdpa_card softdpa_check softdpa_isa softdpa_trace CLI11::CLI11
                 nlohmann_json::nlohmann_json)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)  # a third of the time to build

# One program, which goes by the name that it was called with.
file(MAKE_DIRECTORY ${SOFTDPA_PREFIX}/tools)
foreach(name dpa-statistics doca_dpa_hl_tracer)
  file(CREATE_LINK dpa-ps ${SOFTDPA_PREFIX}/tools/${name} SYMBOLIC)
endforeach()
