softdpa_add_all_folders()
