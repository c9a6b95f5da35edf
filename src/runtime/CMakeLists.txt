softdpa_add_layer(runtime USES base isa trace coverage card nic ether dpa profile pcc doca check debug)
