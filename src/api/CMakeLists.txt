softdpa_add_all_folders()

# Older programs ask for one module, `doca`, and get every DOCA library.
file(GLOB modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} doca_*)
list(TRANSFORM modules REPLACE _ -)
softdpa_add_pkgconfig(doca LIBRARY doca_common REQUIRES ${modules} DESCRIPTION "All of DOCA")
