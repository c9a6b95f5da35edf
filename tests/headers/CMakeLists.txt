foreach(check alone exported interface)
  add_test(NAME headers.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${check}.sh ${SOFTDPA_PREFIX})
  set_tests_properties(headers.${check} PROPERTIES
                       ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endforeach()
