softdpa_add_layer(card USES base)
