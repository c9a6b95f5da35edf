softdpa_add_test(wire NEEDS_PREFIX LIBRARIES softdpa_nic)
