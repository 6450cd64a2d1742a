find_package(GTest CONFIG REQUIRED)

# Optimising test code further costs more time than it saves.
add_compile_options(-O1)
graphinfo_precompile(test_headers HEADERS <gmock/gmock.h> LINKS GTest::gmock)

# A few programs, so that a change relinks little and they run side by side.
function(graphinfo_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINKS" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${arg_LINKS} GTest::gmock_main)
  graphinfo_use_precompiled(${name})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

graphinfo_folder(tests/support SOURCES clouds.cc
  PUBLIC core_base PRIVATE GTest::gmock)

graphinfo_test(base_test
  SOURCES core/base/order_test.cc core/base/random_test.cc
          core/graph/edge_list_test.cc core/linalg/kernels_test.cc
          core/linalg/mixture_round_test.cc
  LINKS core_graph tests_support hwy::hwy TBB::tbb)

graphinfo_test(spatial_test
  SOURCES core/spatial/ball_count_test.cc core/spatial/neighbors_test.cc
          core/spatial/spanning_tree_test.cc
  LINKS core_spatial tests_support hwy::hwy TBB::tbb)

graphinfo_test(information_test
  SOURCES core/information/edge_counts_test.cc core/information/entropy_test.cc
          core/information/fisher_test.cc
          core/information/mutual_information_test.cc
          core/information/renyi_divergence_test.cc
          core/information/separability_test.cc
          core/information/two_sample_test.cc
  LINKS core_information tests_support TBB::tbb)

graphinfo_test(paths_test
  SOURCES core/paths/arrival_queue_test.cc core/paths/shortest_path_test.cc
  LINKS core_paths tests_support TBB::tbb)

graphinfo_test(training_test
  SOURCES core/training/gradients_test.cc
  LINKS core_training tests_support hwy::hwy TBB::tbb)

graphinfo_test(service_test
  SOURCES client/client_test.cc contract/registry_test.cc server/store_test.cc
  LINKS client_cli client_cpp server_rpc tests_support TBB::tbb)

add_dependencies(service_test graphinfo-worker)
target_compile_definitions(service_test
  PRIVATE GRAPHINFO_WORKER="$<TARGET_FILE:graphinfo-worker>")

add_test(NAME fuzz_requests COMMAND fuzz_requests 0 100)

add_subdirectory(bench)
