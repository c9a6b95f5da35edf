softdpa_add_layer(coverage USES base isa LIBRARIES PkgConfig::ELFUTILS)
