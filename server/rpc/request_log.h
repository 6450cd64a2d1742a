#pragma once

#include <grpcpp/support/status.h>

#include <chrono>
#include <string>
#include <utility>

#include "absl/status/status.h"

namespace graphinfo {

// The log line of one request. It holds none of the request's data.
class RequestLog {
 public:
  RequestLog(std::string method, std::string peer)
      : method_(std::move(method)), peer_(std::move(peer)) {}

  // The request has left the queue.
  void Start() { started_ = Clock::now(); }
  // Returns the status to send.
  grpc::Status Finish(const absl::Status& status);
  // Apart from Finish(), so that the reply does not wait for it.
  void Write() const;

 private:
  using Clock = std::chrono::steady_clock;

  std::string method_;
  std::string peer_;
  absl::Status status_;
  Clock::time_point arrived_ = Clock::now();
  Clock::time_point started_ = arrived_;
  Clock::time_point finished_ = arrived_;
};

}  // namespace graphinfo
