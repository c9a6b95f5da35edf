find_package(nlohmann_json REQUIRED)
softdpa_add_tool(doca_caps LIBRARIES softdpa_core doca_common doca_argp doca_comch doca_dma doca_dpa
                 doca_pcc doca_rdma nlohmann_json::nlohmann_json)

# One program, which goes by the name that it was called with.
file(MAKE_DIRECTORY ${SOFTDPA_PREFIX}/tools)
foreach(name doca-env doca-capability-snapshot)
  file(CREATE_LINK doca_caps ${SOFTDPA_PREFIX}/tools/${name} SYMBOLIC)
endforeach()
configure_file(version-matrix.json ${SOFTDPA_PREFIX}/share/version-matrix.json COPYONLY)
