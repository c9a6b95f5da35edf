softdpa_add_dpa_program(rehearsal_device APP_NAME rehearsal SOURCES programs/device.c)
add_executable(rehearse programs/host.c)
target_compile_definitions(rehearse PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)
target_link_libraries(rehearse PRIVATE rehearsal_device doca_dpa doca_common flexio ibverbs)

softdpa_add_test(admin NEEDS_PREFIX DEPENDS rehearse)
get_target_property(archive rehearsal_device ARCHIVE)
target_compile_definitions(admin_test PRIVATE REHEARSE="$<TARGET_FILE:rehearse>"
                           REHEARSAL_ARCHIVE="${archive}")
