softdpa_stage(samples ${CMAKE_CURRENT_SOURCE_DIR} samples)
