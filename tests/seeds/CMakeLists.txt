foreach(level O0 O2)
  softdpa_add_dpa_program(seeds_${level} APP_NAME app_${level} SOURCES program/device.c OPTIONS -${level})
endforeach()
add_executable(seeds_program program/host.c)
target_compile_definitions(seeds_program PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)
target_link_libraries(seeds_program
  PRIVATE doca_verbs doca_dpa doca_common ibverbs seeds_O0 seeds_O2 Threads::Threads)

softdpa_add_test(seeds DEPENDS seeds_program softdpa LIBRARIES softdpa_dpa)
target_compile_definitions(seeds_test PRIVATE
  "SEEDS_PROGRAM=\"$<TARGET_FILE:seeds_program>\""
  "SEEDS_SOURCES=\"${CMAKE_CURRENT_SOURCE_DIR}/program\"")
