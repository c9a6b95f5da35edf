softdpa_add_layer(dpa USES base isa trace coverage card engine nic)
target_include_directories(softdpa_dpa PUBLIC ${PROJECT_SOURCE_DIR}/include)
softdpa_tune_hot_path(softdpa_dpa)
