softdpa_add_api(doca_gpi SOVERSION 3)
softdpa_add_pkgconfig(doca-gpi LIBRARY doca_gpi REQUIRES doca-gpunetio doca-dpa doca-verbs DESCRIPTION "DOCA GPU Packet Initiator")
