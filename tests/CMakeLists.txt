find_package(GTest CONFIG REQUIRED)

# One program for each folder, so that a change relinks little.
function(graphinfo_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINKS" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${arg_LINKS} GTest::gmock_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

graphinfo_folder(tests/support SOURCES clouds.cc PUBLIC core_base)

graphinfo_test(spatial_test
  SOURCES core/spatial/neighbors_test.cc core/spatial/spanning_tree_test.cc
  LINKS core_spatial tests_support hwy::hwy TBB::tbb)

add_subdirectory(bench)
