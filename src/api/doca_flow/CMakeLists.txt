softdpa_add_api(doca_flow SOVERSION 3)
softdpa_add_pkgconfig(doca-flow LIBRARY doca_flow REQUIRES doca-common DESCRIPTION "DOCA Flow")
