softdpa_add_api(doca_dpa SOVERSION 3)
softdpa_add_pkgconfig(doca-dpa LIBRARY doca_dpa REQUIRES doca-common DESCRIPTION "Running code on the DPA")
