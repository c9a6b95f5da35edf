softdpa_add_test(verbs LIBRARIES ibverbs rdmacm DEPENDS softdpa mlx5 efa show_gids ibdev2netdev)
