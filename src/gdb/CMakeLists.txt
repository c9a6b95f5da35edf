softdpa_add_layer(gdb USES base)
