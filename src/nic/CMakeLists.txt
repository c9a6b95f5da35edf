softdpa_add_layer(nic USES base roce card)
softdpa_tune_for_packets(softdpa_nic)
