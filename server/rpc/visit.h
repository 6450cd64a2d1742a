#pragma once

#include <grpcpp/server_context.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <string>

#include "server/accounts/tokens.h"
#include "server/rpc/metrics.h"

namespace graphinfo {

// What every request passes on its way in and out.
struct Gate {
  Tokens tokens;
  // On a socket that only the server's own user can open.
  bool trusting = false;
  // Before that, its user's clients cannot know to send their token.
  std::atomic<bool> announced = false;
  // Then only what is under way goes on, and the downloads of its results.
  std::atomic<bool> draining = false;
  // Each request holds a copy.
  std::shared_ptr<int> presence = std::make_shared<int>();
  Metrics metrics = {};
};

// One request: who made it, and its log line, which holds no token and no data.
class Visit {
 public:
  Visit(Gate& gate, std::string method, grpc::CallbackServerContext& rpc);
  Visit(Gate& gate, std::string method, std::string peer,
        std::string authorization);

  // Unless this is OK, the request gets it as its answer.
  const absl::Status& admission() const { return admission_; }
  const std::string& user() const { return user_; }
  // For a stream: since it began, its token may have been revoked, or draining
  // begun.
  absl::Status CheckAgain() const;

  // The request has left a queue, or joins one again.
  void Start();
  void Wait();
  // Returns the status to send.
  grpc::Status Finish(const absl::Status& status);
  // Apart from Finish(), so that the reply does not wait for it.
  void Write() const;

 private:
  using Clock = std::chrono::steady_clock;
  absl::StatusOr<std::string> Identify() const;
  void Lap(bool then_waiting);

  Gate* gate_;
  std::shared_ptr<int> presence_;
  std::string id_;
  std::string method_;
  std::string peer_;
  std::string authorization_;
  std::string user_;
  absl::Status admission_;
  absl::Status status_;
  Clock::time_point last_ = Clock::now();
  bool waiting_ = false;
  double queue_seconds_ = 0;
  double run_seconds_ = 0;
};

}  // namespace graphinfo
