softdpa_add_api(mlx5 SOVERSION 1 LIBRARIES ibverbs)
softdpa_add_pkgconfig(libmlx5 LIBRARY mlx5 VERSION 1.24.44.0 DESCRIPTION "mlx5 direct verbs"
                      REQUIRES libibverbs)
