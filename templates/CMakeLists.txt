# What `softdpa new` copies: common/, and the folder of the kind that was asked for. A name that
# starts with `dot-` gets a dot in its place, and @NAME@ in a file becomes the project's name.
softdpa_stage(templates ${CMAKE_CURRENT_SOURCE_DIR} share/softdpa/templates)
