softdpa_add_layer(profile USES base isa engine dpa)
softdpa_tune_hot_path(softdpa_profile)
