softdpa_add_api(doca_gpunetio SOVERSION 3)
softdpa_add_pkgconfig(doca-gpunetio LIBRARY doca_gpunetio REQUIRES doca-common DESCRIPTION "DOCA GPUNetIO, as far as GPI needs it")
