softdpa_folder_sources(sources)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support PUBLIC softdpa_base GTest::gmock GTest::gtest)
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "PREFIX=\"${SOFTDPA_PREFIX}\";SOURCE_ROOT=\"${PROJECT_SOURCE_DIR}\";SANITIZE=\"${SOFTDPA_SANITIZE}\"")
