graphinfo_folder(server/system
  SOURCES file.cc process.cc state_folder.cc
  PUBLIC core_base)

graphinfo_folder(server/datasets
  SOURCES store.cc
  PUBLIC proto server_system
  PRIVATE OpenSSL::Crypto)

graphinfo_folder(server/methods
  SOURCES call.cc comparison.cc dependence.cc depth.cc examples.cc filters.cc
          goodness.cc graph_information.cc graph_models.cc graphon.cc graphs.cc
          information.cc
          labels.cc limits.cc models.cc node_tables.cc
          paths.cc registry.cc samples.cc spatial.cc topology.cc
          trained_models.cc training.cc
  PUBLIC core_comparison core_gcn core_information core_models core_paths
         core_training server_datasets
  PRIVATE absl::str_format)

graphinfo_folder(server/jobs
  SOURCES active_job.cc local_executor.cc manager.cc scheduler.cc
          slurm_executor.cc store.cc sweep.cc table.cc work_folder.cc worker.cc
  PUBLIC server_methods
  PRIVATE absl::str_format absl::time spdlog::spdlog SQLiteCpp TBB::tbb
          ZLIB::ZLIB)

graphinfo_folder(server/rpc
  SOURCES datasets_service.cc estimators_service.cc jobs_service.cc
          request_log.cc server.cc work_queue.cc
  PUBLIC server_jobs
  PRIVATE gRPC::grpc++_reflection spdlog::spdlog stubs TBB::tbb)

add_executable(graphinfo-server main.cc)
target_link_libraries(graphinfo-server
  PRIVATE server_rpc CLI11::CLI11 spdlog::spdlog)

add_executable(graphinfo-worker worker_main.cc)
target_link_libraries(graphinfo-worker PRIVATE server_jobs CLI11::CLI11)
add_dependencies(graphinfo-server graphinfo-worker)
install(TARGETS graphinfo-server graphinfo-worker)
