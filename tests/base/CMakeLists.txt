find_package(yaml-cpp REQUIRED)
softdpa_add_test(base LIBRARIES yaml-cpp)
