softdpa_add_tool(show_gids FOLDER bin LIBRARIES softdpa_core)
