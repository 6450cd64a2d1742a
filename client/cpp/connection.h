#pragma once

#include <grpcpp/grpcpp.h>

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/time/clock.h"
#include "client/cpp/access.h"
#include "graphinfo/v1/datasets.grpc.pb.h"

// What the remote clients share. Not for their users.

namespace graphinfo {

// What ends each rpc of one call.
struct Limits {
  explicit Limits(const CallOptions& options)
      : deadline(absl::Now() + options.timeout), stop(options.stop) {}

  absl::Time deadline;
  std::stop_token stop;
};

class Connection;

class Rpc {
 public:
  explicit Rpc(const Connection& connection, const Limits& limits = Limits({}));
  grpc::ClientContext* context() { return &context_; }

 private:
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

class Connection {
 public:
  Connection(const std::string& server, const Credentials& credentials);

  const Access& access() const { return access_; }

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  v1::Datasets::Stub& datasets() const { return *datasets_; }

  // Leaves dataset ids in place of the arrays that would not fit a message.
  absl::Status UploadArrays(pb::Message& message, const Limits& limits) const;
  // The reverse.
  absl::Status DownloadArrays(pb::Message& message, const Limits& limits) const;
  absl::Status FromGrpc(const grpc::Status& status) const;

 private:
  absl::StatusOr<std::string> Upload(const ArrayView& view, Rpc&& rpc) const;
  absl::StatusOr<v1::Array> Download(const std::string& id, Rpc&& rpc) const;

  Access access_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<v1::Datasets::Stub> datasets_;
};

}  // namespace graphinfo
