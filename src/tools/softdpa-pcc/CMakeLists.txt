find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
softdpa_add_tool(softdpa-pcc FOLDER bin
  LIBRARIES softdpa_fabric softdpa_check CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)  # a third of the time to build

softdpa_stage(pcc_report ${CMAKE_CURRENT_SOURCE_DIR}/report share/softdpa/report)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
configure_file(${CHART_JS} ${SOFTDPA_PREFIX}/share/softdpa/report/chart.min.js COPYONLY)
