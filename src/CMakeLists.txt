# The layers, lowest first. Each may use only those before it (docs/architecture.md).
foreach(layer base isa trace coverage roce card engine nic ether dpa profile pcc doca check gdb
              debug runtime)
  add_subdirectory(${layer})
endforeach()

# libsoftdpa.so holds every layer, and so all the state of a process. The API libraries link to it.
get_property(layers GLOBAL PROPERTY SOFTDPA_LAYERS)
add_library(softdpa_core SHARED)
foreach(layer IN LISTS layers)
  target_sources(softdpa_core PRIVATE $<TARGET_OBJECTS:${layer}>)
  target_link_libraries(softdpa_core PRIVATE ${layer})
  target_include_directories(softdpa_core INTERFACE
                             $<TARGET_PROPERTY:${layer},INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(softdpa_core INTERFACE
                             $<TARGET_PROPERTY:${layer},INTERFACE_COMPILE_DEFINITIONS>)
endforeach()
target_link_libraries(softdpa_core PUBLIC fmt::fmt Threads::Threads)
target_link_options(softdpa_core PRIVATE LINKER:-z,nodelete)  # our threads outlive a dlclose
set_target_properties(softdpa_core PROPERTIES OUTPUT_NAME softdpa SOVERSION 0 LINKER_LANGUAGE CXX)
softdpa_list_exports(softdpa_core)
softdpa_place_in_prefix(softdpa_core lib)

add_subdirectory(fabric)  # a layer for tools only, so it comes after the library
add_subdirectory(signing)  # another; the library loads its part of it on demand
add_subdirectory(api)
add_subdirectory(tools)
