find_package(yaml-cpp REQUIRED)
softdpa_add_layer(card USES base LIBRARIES yaml-cpp)
