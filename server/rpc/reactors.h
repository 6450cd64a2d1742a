#pragma once

#include <grpcpp/alarm.h>
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "core/base/status.h"
#include "server/rpc/request_log.h"
#include "server/rpc/work_queue.h"

// Rpcs whose work waits for the disk, which gRPC's own threads must not do.

namespace graphinfo {

// An rpc has one task here at a time, which bounds the queue.
class DiskQueue : public WorkQueue {
 public:
  DiskQueue() : WorkQueue(4, std::numeric_limits<size_t>::max()) {}
};

// `work` returns the response, or an error.
template <typename Response, typename Work>
grpc::ServerUnaryReactor* Answer(DiskQueue& disk, const char* name,
                                 grpc::CallbackServerContext& rpc,
                                 Response& response, Work work) {
  grpc::ServerUnaryReactor* reactor = rpc.DefaultReactor();
  disk.Submit([=, &response, log = RequestLog(name, rpc.peer())]() mutable {
    log.Start();
    absl::StatusOr<Response> result = work();
    if (result.ok()) response = std::move(*result);
    reactor->Finish(log.Finish(result.status()));
    log.Write();
  });
  return reactor;
}

// One turn of a stream.
template <typename Message>
struct Part {
  std::optional<Message> message;
  bool last = false;
  std::chrono::milliseconds pause = {};  // Before the next turn.
};

// Sends what `next` returns, as fast as the client reads.
template <typename Message>
class StreamReactor : public grpc::ServerWriteReactor<Message> {
 public:
  using Next = std::function<absl::StatusOr<Part<Message>>()>;

  StreamReactor(DiskQueue& disk, const char* name,
                const grpc::CallbackServerContext& rpc, Next next)
      : disk_(disk), rpc_(rpc), next_(std::move(next)), log_(name, rpc.peer()) {
    Proceed();
  }

  void OnWriteDone(bool ok) override {
    ok ? Proceed() : End(absl::CancelledError());
  }

  void OnDone() override {
    log_.Write();
    delete this;
  }

 private:
  void End(const absl::Status& status) { this->Finish(log_.Finish(status)); }

  void Proceed() {
    if (part_.last) return End(absl::OkStatus());
    if (part_.pause.count() == 0) return Enqueue();
    // The turn may end, and this go, before Set() returns.
    const auto alarm = alarm_ = std::make_shared<grpc::Alarm>();
    alarm->Set(std::chrono::system_clock::now() + part_.pause,
               [this](bool) { Enqueue(); });
  }

  void Enqueue() {
    disk_.Submit([this] {
      if (rpc_.IsCancelled()) return End(absl::CancelledError());
      absl::StatusOr<Part<Message>> part = next_();
      if (!part.ok()) return End(part.status());
      part_ = *std::move(part);
      part_.message ? this->StartWrite(&*part_.message) : Proceed();
    });
  }

  DiskQueue& disk_;
  const grpc::CallbackServerContext& rpc_;
  Next next_;
  RequestLog log_;
  Part<Message> part_;
  std::shared_ptr<grpc::Alarm> alarm_;
};

}  // namespace graphinfo
