find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
softdpa_add_tool(softdpa-admin FOLDER bin LIBRARIES softdpa_card softdpa_signing CLI11::CLI11
                 nlohmann_json::nlohmann_json)
target_compile_options(softdpa-admin PRIVATE -O0)  # it computes nothing, and builds much sooner

# `softdpa` hands over card, sign, inspect and doctor. It also goes by NVIDIA's name for one tool.
file(MAKE_DIRECTORY ${SOFTDPA_PREFIX}/tools)
file(CREATE_LINK ../bin/softdpa-admin ${SOFTDPA_PREFIX}/tools/dpaeumgmt SYMBOLIC)
set_source_files_properties(command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
