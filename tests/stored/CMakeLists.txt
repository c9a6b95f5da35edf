softdpa_add_test(stored NEEDS_PREFIX)
