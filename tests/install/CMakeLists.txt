softdpa_add_test(install NEEDS_PREFIX)
target_compile_definitions(install_test PRIVATE CPACK_CONFIG="${PROJECT_BINARY_DIR}/CPackConfig.cmake")
