graphinfo_folder(client/cpp
  SOURCES access.cc connection.cc embedded.cc job_client.cc remote.cc
  PUBLIC proto absl::time
  PRIVATE server_methods stubs)

graphinfo_folder(client/io
  SOURCES edge_list.cc files.cc graph_inputs.cc graph_sets.cc node_columns.cc pair_inputs.cc
          graphml.cc inputs.cc
          matrix_market.cc model_file.cc missing.cc npy.cc plain_rows.cc records.cc table.cc
          table_layout.cc text.cc tu_folder.cc word_table.cc
  PUBLIC proto
  PRIVATE absl::str_format Iconv::Iconv pugixml::pugixml ZLIB::ZLIB)
set_source_files_properties(io/text.cc PROPERTIES COMPILE_OPTIONS -O3
  SKIP_PRECOMPILE_HEADERS ON)

graphinfo_folder(client/cli
  SOURCES commands.cc flags.cc job_commands.cc job_report.cc output.cc report.cc
          text_tables.cc vary.cc
  PUBLIC client_cpp client_io
  PRIVATE absl::str_format)

add_executable(graphinfo cli/main.cc)
target_link_libraries(graphinfo PRIVATE client_cli CLI11::CLI11)

# For the linter. A test builds them as users do, on the installed libraries.
add_library(examples OBJECT EXCLUDE_FROM_ALL
  examples/cpp/entropy.cc examples/cpp/tree.cc)
target_link_libraries(examples PRIVATE client_cpp core_spatial)
