softdpa_add_api(doca_pcc SOVERSION 3)
softdpa_add_pkgconfig(doca-pcc LIBRARY doca_pcc REQUIRES doca-common DESCRIPTION "Programmable congestion control")
