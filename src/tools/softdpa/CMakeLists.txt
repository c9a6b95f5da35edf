find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
softdpa_add_tool(softdpa FOLDER bin LIBRARIES softdpa_card softdpa_check softdpa_coverage softdpa_ether softdpa_gdb CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)  # a third of the time to build
configure_file(completion.bash ${SOFTDPA_PREFIX}/share/bash-completion/completions/softdpa COPYONLY)
target_link_libraries(softdpa PRIVATE softdpa_profile)
