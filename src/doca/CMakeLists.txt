find_package(nlohmann_json REQUIRED)
softdpa_add_layer(doca USES base roce card nic ether dpa pcc
                  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::ISAL)
target_include_directories(softdpa_doca PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(softdpa_doca PUBLIC DOCA_ALLOW_EXPERIMENTAL_API DOCA_ALLOW_DEPRECATED_API)
