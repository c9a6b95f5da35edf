# RDMI and GPI. Their device side is all services, so one build of the kernels is enough.
softdpa_add_dpa_program(initiators_app APP_NAME app_O2 OPTIONS -O2
                        SOURCES device/rdmi.c ../dpa_data_paths/device/completions.c)
add_library(mock_cuda SHARED mock/cuda.cpp)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

softdpa_add_test(initiators DEPENDS mock_cuda LIBRARIES softdpa_core doca_rdmi doca_gpi doca_gpunetio
                 doca_verbs doca_rdma doca_dpa doca_common initiators_app)
target_sources(initiators_test PRIVATE ../doca_dpa/fixture.cpp)
target_compile_definitions(initiators_test PRIVATE DOCA_ALLOW_EXPERIMENTAL_API
                           MOCK_CUDA="$<TARGET_FILE:mock_cuda>")
