foreach(level O0 O2)
  softdpa_add_dpa_program(debugged_device_${level} APP_NAME sample_app SOURCES programs/device.c
                          OPTIONS -${level})
  add_executable(debugged_${level} programs/host.c)
  target_include_directories(debugged_${level} PRIVATE ${PROJECT_SOURCE_DIR}/samples)
  target_link_libraries(debugged_${level} PRIVATE doca_dpa doca_common debugged_device_${level})
  target_compile_definitions(debugged_${level} PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)
endforeach()

softdpa_add_test(debug NEEDS_PREFIX LIBRARIES softdpa_debug DEPENDS debugged_O0 debugged_O2)
target_compile_definitions(debug_test PRIVATE DEBUGGED="${CMAKE_CURRENT_BINARY_DIR}/debugged_")
