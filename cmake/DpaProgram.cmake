# softdpa_add_dpa_program(<target> APP_NAME <name> SOURCES <file>... [OPTIONS <device flag>...]
#                         [LIBRARIES <device library>...])
#
# Runs our dpacc at build time. Linking to <target> gives a host program the app <name> and its
# stubs. The target's ARCHIVE property is the file, for dpacc-extract.
function(softdpa_add_dpa_program target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" APP_NAME "SOURCES;OPTIONS;LIBRARIES")
  if(NOT ARG_APP_NAME OR NOT ARG_SOURCES OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "softdpa_add_dpa_program takes a target, APP_NAME and SOURCES, and "
                        "then may take OPTIONS and LIBRARIES")
  endif()
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/${target}.a)
  set(sources)
  foreach(source IN LISTS ARG_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    list(APPEND sources ${source})
  endforeach()
  set(options -Wall -Wextra ${ARG_OPTIONS} -MD -MF ${archive}.d)
  if(SOFTDPA_WERROR)
    list(PREPEND options -Werror)
  endif()
  list(TRANSFORM options REPLACE "([ ,])" "\\\\\\1")
  list(JOIN options " " options)
  list(TRANSFORM ARG_LIBRARIES PREPEND -device-libs=-l)

  set(toolchain softdpa::dpacc)
  if(PROJECT_NAME STREQUAL softdpa)  # where the toolchain has to be built first
    get_target_property(toolchain device_toolchain FILES)
    list(APPEND toolchain dpacc device_toolchain)
  endif()
  set(host_compiler ${CMAKE_C_COMPILER})
  if(NOT host_compiler)
    set(host_compiler cc)
  endif()
  add_custom_command(OUTPUT ${archive} DEPFILE ${archive}.d VERBATIM
    DEPENDS ${sources} ${toolchain}
    COMMAND softdpa::dpacc ${sources} -o ${archive} --app-name=${ARG_APP_NAME}
            -hostcc=${host_compiler} "--devicecc-options=${options}" ${ARG_LIBRARIES})
  add_custom_target(${target}_dpacc DEPENDS ${archive})
  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_dpacc)
  target_link_libraries(${target} INTERFACE ${archive})
  set_property(TARGET ${target} PROPERTY ARCHIVE ${archive})
endfunction()
