add_executable(raise_finding programs/raise_finding.cpp)
target_link_libraries(raise_finding PRIVATE softdpa_core)

softdpa_add_test(softdpa NEEDS_PREFIX DEPENDS raise_finding)
target_compile_definitions(softdpa_test PRIVATE RAISE_FINDING="$<TARGET_FILE:raise_finding>")
