pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET GLOBAL libisal)
softdpa_add_layer(roce USES base LIBRARIES PkgConfig::ISAL)
softdpa_tune_hot_path(softdpa_roce)
