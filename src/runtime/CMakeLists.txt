softdpa_add_layer(runtime USES base card doca check)
