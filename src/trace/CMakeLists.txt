find_package(nlohmann_json REQUIRED)
softdpa_add_layer(trace USES base LIBRARIES nlohmann_json::nlohmann_json)
