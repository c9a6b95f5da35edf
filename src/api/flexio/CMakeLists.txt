softdpa_add_api(flexio SOVERSION 0)
softdpa_add_pkgconfig(libflexio LIBRARY flexio VERSION 26.1.0 DESCRIPTION "Flex IO's host library")
