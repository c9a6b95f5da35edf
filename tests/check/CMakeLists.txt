softdpa_add_test(check LIBRARIES softdpa_check)
