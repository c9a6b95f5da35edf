softdpa_add_tool(ibdev2netdev FOLDER bin LIBRARIES softdpa_core)
