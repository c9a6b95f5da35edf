softdpa_add_layer(nic USES base roce card)
