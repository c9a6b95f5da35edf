# The build writes a complete, movable prefix in DOCA's layout to <build>/prefix. Tests and the demo
# use it where it lies, and installing copies it, so what is tested is what is installed.

set(SOFTDPA_PREFIX ${PROJECT_BINARY_DIR}/prefix)
file(MAKE_DIRECTORY ${SOFTDPA_PREFIX}/lib/pkgconfig ${SOFTDPA_PREFIX}/applications)
file(WRITE ${SOFTDPA_PREFIX}/VERSION "${SOFTDPA_DOCA_VERSION}\n")
file(WRITE ${SOFTDPA_PREFIX}/applications/VERSION "${SOFTDPA_DOCA_VERSION}\n")
if(CMAKE_LIBRARY_ARCHITECTURE)
  file(CREATE_LINK . ${SOFTDPA_PREFIX}/lib/${CMAKE_LIBRARY_ARCHITECTURE} SYMBOLIC)
endif()

install(DIRECTORY ${SOFTDPA_PREFIX}/ DESTINATION . USE_SOURCE_PERMISSIONS)

# Built when all of the prefix is.
add_custom_target(prefix ALL)

# softdpa_stage(<target> <source folder> <folder in the prefix>): copies a tree into the prefix.
function(softdpa_stage target source destination)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${source} ${source}/*)
  list(FILTER files EXCLUDE REGEX "^(CMakeLists.txt|\\..*)$")
  set(copies)
  foreach(file IN LISTS files)
    set(copy ${SOFTDPA_PREFIX}/${destination}/${file})
    add_custom_command(OUTPUT ${copy} DEPENDS ${source}/${file} VERBATIM
                       COMMAND ${CMAKE_COMMAND} -E copy ${source}/${file} ${copy})
    list(APPEND copies ${copy})
  endforeach()
  add_custom_target(${target} DEPENDS ${copies})
  add_dependencies(prefix ${target})
endfunction()

softdpa_stage(public_headers ${PROJECT_SOURCE_DIR}/include include)

# softdpa_add_pkgconfig(<module> LIBRARY <name> DESCRIPTION <text> [VERSION <v>] [REQUIRES <m>...])
function(softdpa_add_pkgconfig module)
  cmake_parse_arguments(PARSE_ARGV 1 PC "" "LIBRARY;DESCRIPTION;VERSION" REQUIRES)
  if(NOT PC_VERSION)
    set(PC_VERSION ${SOFTDPA_DOCA_VERSION})
  endif()
  list(JOIN PC_REQUIRES ", " PC_REQUIRES)
  if(SOFTDPA_SANITIZE)
    set(PC_EXTRA_LIBS " -fsanitize=${SOFTDPA_SANITIZE}")
  endif()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/module.pc.in
                 ${SOFTDPA_PREFIX}/lib/pkgconfig/${module}.pc @ONLY)
endfunction()
