foreach(level O0 O2)
  softdpa_add_dpa_program(pcc_test_${level} APP_NAME reaction_${level} SOURCES device/reaction.c
                          OPTIONS -${level} LIBRARIES doca_pcc_dev)
endforeach()
softdpa_add_dpa_program(pcc_test_np APP_NAME notification SOURCES device/notification.c
                        LIBRARIES doca_pcc_np_dev)
softdpa_add_test(pcc NEEDS_PREFIX LIBRARIES softdpa_core doca_pcc doca_common pcc_test_O0 pcc_test_O2 pcc_test_np)
