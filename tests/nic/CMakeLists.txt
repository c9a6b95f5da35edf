softdpa_add_test(nic LABEL threads LIBRARIES softdpa_nic)
