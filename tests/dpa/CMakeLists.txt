softdpa_add_test(dpa LIBRARIES softdpa_dpa NEEDS_PREFIX)
