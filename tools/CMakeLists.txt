# Generators of committed tables, run by `./dev tables`.
foreach(generator mst_constants path_constants)
  add_executable(${generator} EXCLUDE_FROM_ALL ${generator}.cc)
  target_include_directories(${generator} SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
  target_link_libraries(${generator} PRIVATE core_paths)
  set_target_properties(${generator} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
endforeach()
