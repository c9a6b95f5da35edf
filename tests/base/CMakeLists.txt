softdpa_add_test(base)
