softdpa_add_api(doca_comch SOVERSION 3)
softdpa_add_pkgconfig(doca-comch LIBRARY doca_comch REQUIRES doca-common DESCRIPTION "DOCA Comch")
