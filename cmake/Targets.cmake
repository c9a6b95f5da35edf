# The three kinds of target under src/: layers, API libraries and tools. Each takes every .cpp file
# below its folder.

function(softdpa_add_all_folders)
  file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

function(softdpa_folder_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

function(softdpa_place_in_prefix target folder)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${SOFTDPA_PREFIX}/${folder}
    RUNTIME_OUTPUT_DIRECTORY ${SOFTDPA_PREFIX}/${folder}
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/../lib")
  add_dependencies(prefix ${target})
endfunction()

# softdpa_add_layer(<name> [USES <layer>...] [LIBRARIES <private>...] [PUBLIC_LIBRARIES <lib>...])
#
# Makes the static library softdpa_<name>. src/ itself is on nobody's include path: a layer is
# reached through a folder that holds only a link to it, so including a layer that is not named in
# USES, nor used by one that is, fails to compile.
# USES can only name layers that src/CMakeLists.txt has already added.
function(softdpa_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "USES;LIBRARIES;PUBLIC_LIBRARIES")
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)

  softdpa_folder_sources(sources)
  add_library(softdpa_${name} STATIC ${sources})
  target_include_directories(softdpa_${name} PUBLIC ${view})
  target_link_libraries(softdpa_${name} PUBLIC ${ARG_PUBLIC_LIBRARIES} PRIVATE ${ARG_LIBRARIES})
  foreach(layer IN LISTS ARG_USES)
    if(NOT TARGET softdpa_${layer})
      message(FATAL_ERROR "${name}/ may not use ${layer}/, which is not below it")
    endif()
    target_link_libraries(softdpa_${name} PUBLIC softdpa_${layer})
  endforeach()
  set_property(GLOBAL APPEND PROPERTY SOFTDPA_LAYERS softdpa_${name})
endfunction()

# For the paths of packets and activations: one unit, so that [[gnu::flatten]] reaches across files,
# and tuning under which GCC never clears a struct with a `rep stos`, which is slow to start.
function(softdpa_tune_hot_path target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE -fno-plt)
  if(SOFTDPA_SANITIZE)
    target_compile_options(${target} PRIVATE -Og)
  endif()
  if(SOFTDPA_POINTER_CHECKS)
    target_compile_options(${target} PRIVATE -fsanitize=${SOFTDPA_POINTER_CHECKS})
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(${target} PRIVATE -mtune=znver3 -mstringop-strategy=libcall)
  endif()
endfunction()

# Exports what the folder's exports.map lists and nothing else; a listed name must exist.
function(softdpa_list_exports target)
  set(map ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${map},--no-undefined-version,-z,defs,-Bsymbolic-functions)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
endfunction()

# softdpa_add_api(<name> SOVERSION <n> [LIBRARIES <lib>...]): lib/lib<name>.so, on top of the core.
function(softdpa_add_api name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" SOVERSION LIBRARIES)
  softdpa_folder_sources(sources)
  add_library(${name} SHARED ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE softdpa_core ${ARG_LIBRARIES})
  set_target_properties(${name} PROPERTIES SOVERSION ${ARG_SOVERSION})
  softdpa_list_exports(${name})
  softdpa_place_in_prefix(${name} lib)
endfunction()

# softdpa_add_tool(<name> [FOLDER <folder in the prefix>] [LIBRARIES <lib>...])
function(softdpa_add_tool name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" FOLDER LIBRARIES)
  if(NOT ARG_FOLDER)
    set(ARG_FOLDER tools)
  endif()
  softdpa_folder_sources(sources)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
  softdpa_place_in_prefix(${name} ${ARG_FOLDER})
endfunction()
