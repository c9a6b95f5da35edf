softdpa_add_tool(mlxconfig FOLDER bin LIBRARIES softdpa_core)

# One program, which goes by the name that it was called with.
file(MAKE_DIRECTORY ${SOFTDPA_PREFIX}/bin ${SOFTDPA_PREFIX}/tools)
foreach(path bin/mlxfwreset bin/mlxreg bin/flint bin/mstflint
             tools/pcc_counters.sh tools/doca_pcc_counter)
  file(CREATE_LINK ../bin/mlxconfig ${SOFTDPA_PREFIX}/${path} SYMBOLIC)
endforeach()
