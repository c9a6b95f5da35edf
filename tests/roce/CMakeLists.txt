softdpa_add_test(roce LIBRARIES softdpa_roce)
