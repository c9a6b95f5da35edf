softdpa_add_api(doca_rdma SOVERSION 3 LIBRARIES rdmacm)
softdpa_add_pkgconfig(doca-rdma LIBRARY doca_rdma REQUIRES doca-common DESCRIPTION "DOCA RDMA")
