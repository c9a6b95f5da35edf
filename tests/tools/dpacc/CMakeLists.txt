# dpacc, and the parts of isa/ that read what it writes. Device code runs under qemu here, so that
# these tests do not rest on our own engine.
softdpa_add_test(dpacc LIBRARIES softdpa_isa embedded_program DEPENDS device_toolchain)
softdpa_add_dpa_program(embedded_program APP_NAME embedded_app SOURCES programs/embedded.c
                        OPTIONS "-DGREETING=\"hello, world\"")
target_include_directories(dpacc_test PRIVATE ${PROJECT_SOURCE_DIR}/include)
