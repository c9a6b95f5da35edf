softdpa_add_dpa_program(ethernet_app APP_NAME ethernet_app SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/device/reflect.c)
softdpa_add_test(ethernet DEPENDS softdpa
  LIBRARIES softdpa_core ibverbs mlx5 doca_flow doca_verbs doca_dpa doca_common ethernet_app)
target_compile_definitions(ethernet_test PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)
