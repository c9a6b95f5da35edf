softdpa_add_layer(pcc USES base isa roce card engine nic dpa)
