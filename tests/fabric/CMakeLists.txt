find_package(nlohmann_json REQUIRED)
softdpa_add_dpa_program(fabric_subject APP_NAME subject SOURCES programs/subject.c OPTIONS -O2
                        LIBRARIES doca_pcc_dev)
softdpa_add_test(fabric LIBRARIES softdpa_fabric nlohmann_json::nlohmann_json
                 DEPENDS fabric_subject_dpacc softdpa softdpa-pcc pcc_algorithms pcc_report samples)
target_compile_definitions(fabric_test PRIVATE SUBJECT="$<TARGET_PROPERTY:fabric_subject,ARCHIVE>")
