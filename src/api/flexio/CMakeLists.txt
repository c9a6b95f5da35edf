softdpa_add_api(flexio SOVERSION 0 LIBRARIES ibverbs)
set_target_properties(flexio PROPERTIES UNITY_BUILD ON)  # its files are small, and share their headers
softdpa_add_pkgconfig(libflexio LIBRARY flexio VERSION 26.1.0 DESCRIPTION "Flex IO's host library"
                      REQUIRES libibverbs libmlx5)
