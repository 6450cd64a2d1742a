graphinfo_folder(server/datasets
  SOURCES file.cc store.cc
  PUBLIC proto
  PRIVATE OpenSSL::Crypto)

graphinfo_folder(server/methods
  SOURCES call.cc comparison.cc dependence.cc graphs.cc information.cc labels.cc
          models.cc registry.cc samples.cc spatial.cc
  PUBLIC core_comparison core_information core_models server_datasets
  PRIVATE absl::str_format)

graphinfo_folder(server/rpc
  SOURCES datasets_service.cc estimators_service.cc request_log.cc
          server.cc work_queue.cc
  PUBLIC server_methods
  PRIVATE gRPC::grpc++_reflection spdlog::spdlog stubs TBB::tbb)

add_executable(graphinfo-server main.cc)
target_link_libraries(graphinfo-server
  PRIVATE server_rpc CLI11::CLI11 spdlog::spdlog)
install(TARGETS graphinfo-server)
