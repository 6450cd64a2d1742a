# Generators of committed tables, run by `./dev tables`.
add_executable(mst_constants EXCLUDE_FROM_ALL mst_constants.cc)
target_link_libraries(mst_constants PRIVATE core_spatial Boost::headers)
set_target_properties(mst_constants PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
