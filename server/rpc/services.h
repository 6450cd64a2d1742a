#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>

#include <memory>

#include "server/datasets/store.h"
#include "server/jobs/manager.h"
#include "server/rpc/server.h"

namespace graphinfo {

// Each owns its threads, and must outlive the grpc::Server that it joins.
std::unique_ptr<grpc::Service> NewEstimatorsService(
    const ServerOptions& options, const DatasetStore& datasets);
std::unique_ptr<grpc::Service> NewDatasetsService(const DatasetStore& datasets,
                                                  JobManager& jobs);
std::unique_ptr<grpc::Service> NewJobsService(JobManager& jobs);

inline bool WantsRawArrays(const grpc::CallbackServerContext& rpc) {
  const auto form = rpc.client_metadata().find(kArrayFormKey);
  return form != rpc.client_metadata().end() && form->second == "raw";
}

}  // namespace graphinfo
