softdpa_add_api(doca_rdmi SOVERSION 3)
softdpa_add_pkgconfig(doca-rdmi LIBRARY doca_rdmi REQUIRES doca-common doca-verbs doca-dpa DESCRIPTION "DOCA RDMA Initiator")
