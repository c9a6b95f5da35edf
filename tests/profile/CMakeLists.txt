foreach(name measurements shapes)
  softdpa_add_dpa_program(${name}_device APP_NAME sample_app SOURCES program/${name}_device.c OPTIONS -O2)
  add_executable(profile_${name} program/${name}_host.c)
  target_compile_definitions(profile_${name} PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)
  target_link_libraries(profile_${name} PRIVATE doca_dpa doca_common ${name}_device)
endforeach()
target_link_libraries(profile_shapes PRIVATE doca_pcc dcqcn_algorithm)

find_package(nlohmann_json REQUIRED)
softdpa_add_test(profile DEPENDS profile_measurements profile_shapes softdpa
                 LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(profile_test PRIVATE
  "MEASUREMENTS_PROGRAM=\"$<TARGET_FILE:profile_measurements>\""
  "SHAPES_PROGRAM=\"$<TARGET_FILE:profile_shapes>\"")
