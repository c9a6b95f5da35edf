# The package that users find with find_package(softdpa). It gives softdpa_add_dpa_program(), and a
# target for each pkg-config module of the prefix, such as softdpa::doca-dpa.

include(${CMAKE_CURRENT_LIST_DIR}/DpaProgram.cmake)

function(_softdpa_import_module prefix file)
  cmake_path(GET file STEM module)
  file(STRINGS ${file} requires REGEX "^Requires:")
  string(REGEX MATCHALL " [^ ,]+" requires "${requires}")
  list(TRANSFORM requires REPLACE " " softdpa::)
  file(STRINGS ${file} libraries REGEX "^Libs:")
  string(REGEX MATCH " -l([^ ]+) ?(.*)" library "${libraries}")
  add_library(softdpa::${module} SHARED IMPORTED)
  set_target_properties(softdpa::${module} PROPERTIES
    IMPORTED_LOCATION "${prefix}/lib/lib${CMAKE_MATCH_1}.so"
    INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
    INTERFACE_LINK_LIBRARIES "${requires}"
    INTERFACE_LINK_OPTIONS "${CMAKE_MATCH_2}")
endfunction()

function(_softdpa_import folder)
  file(REAL_PATH ${folder} prefix)
  get_filename_component(prefix ${prefix}/../../.. ABSOLUTE)
  add_executable(softdpa::dpacc IMPORTED)
  set_property(TARGET softdpa::dpacc PROPERTY IMPORTED_LOCATION "${prefix}/tools/dpacc")
  file(GLOB modules "${prefix}/lib/pkgconfig/*.pc")
  foreach(file IN LISTS modules)
    _softdpa_import_module(${prefix} ${file})
  endforeach()
endfunction()

if(NOT TARGET softdpa::dpacc)
  _softdpa_import(${CMAKE_CURRENT_LIST_DIR})
endif()
