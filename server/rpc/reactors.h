#pragma once

#include <grpcpp/alarm.h>
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "core/base/status.h"
#include "server/rpc/visit.h"
#include "server/rpc/work_queue.h"

// Rpcs whose work waits for the disk, which gRPC's own threads must not do.

namespace graphinfo {

struct Desk {
  // An rpc has one task here at a time, which bounds the queue.
  void Submit(const Visit& visit, std::function<void()> task) {
    disk.Submit({visit.user(), std::move(task)}).IgnoreError();
  }

  Gate& gate;
  WorkQueue disk{{.running = 4, .spare = 4}};
};

// `work` takes the user, and returns the response or an error.
template <typename Response, typename Work>
grpc::ServerUnaryReactor* Answer(Desk& desk, const char* name,
                                 grpc::CallbackServerContext& rpc,
                                 Response& response, Work work) {
  grpc::ServerUnaryReactor* reactor = rpc.DefaultReactor();
  Visit visit(desk.gate, name, rpc);
  visit.Wait();
  desk.Submit(visit, [=, &response]() mutable {
    visit.Start();
    absl::StatusOr<Response> result =
        visit.admission().ok() ? work(visit.user()) : visit.admission();
    if (result.ok()) response = std::move(*result);
    reactor->Finish(visit.Finish(result.status()));
    visit.Write();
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

// Sends what `next` returns for the user, as fast as the client reads.
template <typename Message>
class StreamReactor : public grpc::ServerWriteReactor<Message> {
 public:
  using Next = std::function<absl::StatusOr<Part<Message>>(const std::string&)>;

  StreamReactor(Desk& desk, const char* name, grpc::CallbackServerContext& rpc,
                Next next)
      : desk_(desk),
        rpc_(rpc),
        next_(std::move(next)),
        visit_(desk.gate, name, rpc) {
    Proceed();
  }

  void OnWriteDone(bool ok) override {
    ok ? Proceed() : End(absl::CancelledError());
  }

  void OnDone() override {
    visit_.Write();
    delete this;
  }

 private:
  void End(const absl::Status& status) { this->Finish(visit_.Finish(status)); }

  void Proceed() {
    if (part_.last) return End(absl::OkStatus());
    if (part_.pause.count() == 0) return Enqueue();
    // The turn may end, and this go, before Set() returns.
    const auto alarm = alarm_ = std::make_shared<grpc::Alarm>();
    alarm->Set(std::chrono::system_clock::now() + part_.pause,
               [this](bool) { Enqueue(); });
  }

  void Enqueue() {
    desk_.Submit(visit_, [this] {
      if (rpc_.IsCancelled()) return End(absl::CancelledError());
      if (const absl::Status status = visit_.CheckAgain(); !status.ok())
        return End(status);
      absl::StatusOr<Part<Message>> part = next_(visit_.user());
      if (!part.ok()) return End(part.status());
      part_ = *std::move(part);
      part_.message ? this->StartWrite(&*part_.message) : Proceed();
    });
  }

  Desk& desk_;
  const grpc::CallbackServerContext& rpc_;
  Next next_;
  Visit visit_;
  Part<Message> part_;
  std::shared_ptr<grpc::Alarm> alarm_;
};

}  // namespace graphinfo
