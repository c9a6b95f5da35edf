softdpa_add_api(doca_dma SOVERSION 3)
softdpa_add_pkgconfig(doca-dma LIBRARY doca_dma REQUIRES doca-common DESCRIPTION "DOCA DMA")
