softdpa_add_layer(nic USES base trace roce card)
softdpa_tune_hot_path(softdpa_nic)
