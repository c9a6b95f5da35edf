find_package(GTest REQUIRED)
include(GoogleTest)

# Tests are compiled often and run once, so they are not optimised.
add_compile_options(-O0 -g1)

add_subdirectory(support)
add_custom_target(threads_tests)

# softdpa_add_test(<name> [NEEDS_PREFIX] [LABEL <label>] [LIBRARIES <lib>...] [DEPENDS <target>...])
#
# One GoogleTest program, <name>_test, of the .cpp files in this folder. Each case runs in a process
# of its own. NEEDS_PREFIX is for tests that run the tools or build programs against the prefix.
# The label `threads` marks a program that CI also runs under ThreadSanitizer.
function(softdpa_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG NEEDS_PREFIX LABEL "LIBRARIES;DEPENDS")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE test_support ${ARG_LIBRARIES})
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON)
  if(ARG_NEEDS_PREFIX)
    list(APPEND ARG_DEPENDS prefix)
  endif()
  if(ARG_DEPENDS)
    add_dependencies(${name}_test ${ARG_DEPENDS})
  endif()
  if(ARG_LABEL)
    add_dependencies(${ARG_LABEL}_tests ${name}_test)
    set(properties PROPERTIES LABELS ${ARG_LABEL})
  endif()
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES ${properties})
endfunction()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(REMOVE_ITEM lists CMakeLists.txt support/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
