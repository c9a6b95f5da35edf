pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET GLOBAL libdw libelf zlib)
softdpa_add_layer(isa USES base LIBRARIES PkgConfig::ELFUTILS)
