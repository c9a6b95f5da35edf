find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
softdpa_add_layer(base PUBLIC_LIBRARIES fmt::fmt Threads::Threads
                  LIBRARIES nlohmann_json::nlohmann_json yaml-cpp)
# By themselves, so that only the programs that read such files hold them.
set_source_files_properties(user_json.cpp user_yaml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOFTDPA_VERSION=\"${PROJECT_VERSION}\";SOFTDPA_DOCA_VERSION=\"${SOFTDPA_DOCA_VERSION}\"")
