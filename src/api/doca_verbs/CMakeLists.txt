softdpa_add_api(doca_verbs SOVERSION 3 LIBRARIES ibverbs)
softdpa_add_pkgconfig(doca-verbs LIBRARY doca_verbs REQUIRES doca-common libibverbs DESCRIPTION "DOCA Verbs")
