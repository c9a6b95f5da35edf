find_package(nlohmann_json REQUIRED)
softdpa_add_layer(check USES base trace card LIBRARIES nlohmann_json::nlohmann_json)
