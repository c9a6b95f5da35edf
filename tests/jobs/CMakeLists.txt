softdpa_add_test(jobs NEEDS_PREFIX DEPENDS raise_finding)
target_compile_definitions(jobs_test PRIVATE RAISE_FINDING="$<TARGET_FILE:raise_finding>")
