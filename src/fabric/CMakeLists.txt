find_package(yaml-cpp REQUIRED)
softdpa_add_layer(fabric USES base isa roce dpa pcc LIBRARIES yaml-cpp)
softdpa_tune_hot_path(softdpa_fabric)
