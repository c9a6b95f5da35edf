softdpa_stage(samples ${CMAKE_CURRENT_SOURCE_DIR} samples)

# The simulator's built-in algorithms.
foreach(name dcqcn hpcc rtt timely)
  file(GLOB sources doca_pcc/${name}/*.c)
  softdpa_add_dpa_program(${name}_algorithm APP_NAME ${name} SOURCES ${sources} OPTIONS -O2
                          LIBRARIES doca_pcc_dev doca_pcc_np_dev)
  get_target_property(archive ${name}_algorithm ARCHIVE)
  set(copy ${SOFTDPA_PREFIX}/share/softdpa/algorithms/${name}.a)
  add_custom_command(OUTPUT ${copy} DEPENDS ${archive} ${name}_algorithm_dpacc VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E copy ${archive} ${copy})
  list(APPEND algorithms ${copy})
endforeach()
add_custom_target(pcc_algorithms DEPENDS ${algorithms})
add_dependencies(prefix pcc_algorithms)
