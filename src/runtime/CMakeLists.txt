softdpa_add_layer(runtime USES base isa card dpa doca check)
