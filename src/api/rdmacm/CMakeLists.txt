softdpa_add_api(rdmacm SOVERSION 1 LIBRARIES ibverbs)
softdpa_add_pkgconfig(librdmacm LIBRARY rdmacm VERSION 1.3.44.0
                      DESCRIPTION "RDMA connection manager" REQUIRES libibverbs)
