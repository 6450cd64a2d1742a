#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>

#include <memory>

#include "server/datasets/store.h"
#include "server/jobs/manager.h"
#include "server/rpc/calls.h"

namespace graphinfo {

// Each must outlive the grpc::Server that it joins.
std::unique_ptr<grpc::Service> NewEstimatorsService(Gate& gate, Calls& calls);
std::unique_ptr<grpc::Service> NewDatasetsService(Gate& gate,
                                                  const DatasetStore& datasets,
                                                  JobManager& jobs);
std::unique_ptr<grpc::Service> NewJobsService(Gate& gate, JobManager& jobs);

inline grpc::Slice Whole(const grpc::ByteBuffer& buffer) {
  grpc::Slice slice;
  if (!buffer.TrySingleSlice(&slice).ok()) buffer.DumpToSingleSlice(&slice);
  return slice;
}

inline std::string_view BytesOf(const grpc::Slice& slice) {
  return {reinterpret_cast<const char*>(slice.begin()), slice.size()};
}

inline grpc::ByteBuffer Adopt(std::string bytes) {
  auto* kept = new std::string(std::move(bytes));
  const grpc::Slice slice(
      kept->data(), kept->size(),
      [](void* own) { delete static_cast<std::string*>(own); }, kept);
  return {&slice, 1};
}

inline bool WantsRawArrays(const grpc::CallbackServerContext& rpc) {
  const auto form = rpc.client_metadata().find(kArrayFormKey);
  return form != rpc.client_metadata().end() && form->second == "raw";
}

inline bool TakesFiles(const grpc::CallbackServerContext& rpc) {
  return rpc.client_metadata().contains("graphinfo-handover");
}

}  // namespace graphinfo
