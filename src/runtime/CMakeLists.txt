softdpa_add_layer(runtime USES base isa card nic dpa doca check)
