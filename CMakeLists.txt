cmake_minimum_required(VERSION 3.25)
project(softdpa VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "NVIDIA's DPA stack in software, for any Linux machine")

# The DOCA release whose interfaces we implement. softdpa's own version is the project's.
set(SOFTDPA_DOCA_VERSION 3.5.0)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Flags)
include(Prefix)
include(Targets)
include(DpaProgram)

add_subdirectory(src)
foreach(folder device samples templates)
  add_subdirectory(${folder})
endforeach()
include(Package)

if(SOFTDPA_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
