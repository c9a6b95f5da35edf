softdpa_add_layer(debug USES base isa card engine dpa check gdb)
