graphinfo_folder(server/system
  SOURCES address.cc file.cc memory.cc process.cc state_folder.cc
  PUBLIC core_base)

graphinfo_folder(server/datasets
  SOURCES store.cc
  PUBLIC proto server_system
  PRIVATE OpenSSL::Crypto)

graphinfo_folder(server/accounts
  SOURCES certificate.cc commands.cc tokens.cc
  PUBLIC server_datasets
  PRIVATE absl::time OpenSSL::Crypto)

graphinfo_folder(server/methods
  SOURCES call.cc comparison.cc dependence.cc depth.cc examples.cc filters.cc
          goodness.cc graph_information.cc graph_models.cc graphon.cc graphs.cc
          information.cc
          labels.cc limits.cc models.cc node_tables.cc
          paths.cc registry.cc samples.cc spatial.cc topology.cc
          trained_models.cc training.cc wire.cc
  PUBLIC core_comparison core_gcn core_information core_models core_paths
         core_training server_datasets
  PRIVATE absl::str_format)

graphinfo_folder(server/jobs
  SOURCES active_job.cc call_worker.cc local_executor.cc manager.cc scheduler.cc
          slurm_executor.cc store.cc sweep.cc table.cc work_folder.cc worker.cc
  PUBLIC server_methods
  PRIVATE absl::str_format absl::time spdlog::spdlog SQLiteCpp TBB::tbb
          ZLIB::ZLIB)

graphinfo_folder(server/rpc
  SOURCES calls.cc datasets_service.cc estimators_service.cc jobs_service.cc
          listener.cc log.cc metrics.cc server.cc site.cc visit.cc work_queue.cc
  PUBLIC server_accounts server_jobs
  PRIVATE gRPC::grpc++_reflection OpenSSL::SSL httplib::httplib
          prometheus-cpp::core spdlog::spdlog stubs TBB::tbb)
set(CHART_JS /usr/share/javascript/chart.js/chart.min.js CACHE FILEPATH
  "Chart.js 3, which the status page serves")
set_source_files_properties(rpc/site.cc PROPERTIES
  COMPILE_DEFINITIONS CHART_JS="${CHART_JS}")
# These are embedded when CMake runs, so that clang-tidy finds them too.
foreach(file page.css page.html page.js)
  set(INPUT ${CMAKE_CURRENT_SOURCE_DIR}/rpc/${file})
  set(OUTPUT ${PROJECT_BINARY_DIR}/generated/${file}.inc)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${INPUT})
  include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
endforeach()

add_executable(graphinfo-server main.cc)
target_link_libraries(graphinfo-server
  PRIVATE health server_rpc CLI11::CLI11 spdlog::spdlog)

add_executable(graphinfo-worker worker_main.cc)
target_link_libraries(graphinfo-worker PRIVATE server_jobs CLI11::CLI11)
add_dependencies(graphinfo-server graphinfo-worker)
