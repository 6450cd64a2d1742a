#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/datasets/store.h"
#include "server/rpc/server.h"

namespace graphinfo {

// Each owns its threads, and must outlive the grpc::Server that it joins.
std::unique_ptr<grpc::Service> NewEstimatorsService(
    const ServerOptions& options, const DatasetStore& datasets);
std::unique_ptr<grpc::Service> NewDatasetsService(const DatasetStore& datasets);

}  // namespace graphinfo
