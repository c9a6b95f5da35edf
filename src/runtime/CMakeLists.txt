softdpa_add_layer(runtime USES base isa card nic ether dpa profile pcc doca check debug)
