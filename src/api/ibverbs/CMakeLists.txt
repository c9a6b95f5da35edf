softdpa_add_api(ibverbs SOVERSION 1)
softdpa_add_pkgconfig(libibverbs LIBRARY ibverbs VERSION 1.14.44.0 DESCRIPTION "RDMA verbs")
softdpa_tune_hot_path(ibverbs)
