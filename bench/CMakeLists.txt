# softdpa_add_benchmark(<name> <source>...): the program <name>_bench, on doca-dpa.
function(softdpa_add_benchmark name)
  add_executable(${name}_bench ${ARGN})
  target_include_directories(${name}_bench PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_compile_definitions(${name}_bench PRIVATE DOCA_ALLOW_EXPERIMENTAL_API)
  target_link_libraries(${name}_bench PRIVATE doca_dpa doca_common fmt::fmt Threads::Threads)
endfunction()

# A sanitizer's figures mean nothing.
if(NOT SOFTDPA_SANITIZE)
  softdpa_add_all_folders()

  # All that scripts/bench runs.
  add_custom_target(benchmarks)
  get_directory_property(folders SUBDIRECTORIES)
  foreach(folder IN LISTS folders)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    add_dependencies(benchmarks prefix ${targets})
  endforeach()
endif()
