#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "server/methods/method.h"
#include "server/rpc/server.h"
#include "server/rpc/visit.h"
#include "server/rpc/work_queue.h"

namespace graphinfo {

// One call of a method, from its arrival to its answer.
struct PendingCall {
  const Method& method;
  Visit& visit;
  std::string_view request;
  bool raw_arrays;
  bool takes_files;
  // Called once, on any thread. The call may then go.
  std::function<void(absl::StatusOr<std::string>)> finish;

  // The rest is for Calls.
  Context context = {};
  std::unique_ptr<pb::Message> parsed = {};
  std::mutex mutex = {};
  WorkQueue* queue = nullptr;
  WorkQueue::Ticket ticket = 0;
};

// Admits calls and runs them. Each first gets a moment in the short lane, where
// it is checked and, if it is small, tried. One that needs much memory, or
// outlasts its moment, waits in the long lane for memory and a worker.
class Calls {
 public:
  Calls(const ServerOptions& options, const DatasetStore& datasets,
        MemoryLedger& ledger);
  ~Calls();

  void Start(PendingCall& call);
  void Cancel(PendingCall& call);
  WorkQueue::Load load() const;

 private:
  struct Lanes;
  void Enqueue(PendingCall& call, WorkQueue& queue, double memory,
               std::function<void()> run);
  void TryShort(PendingCall& call);
  absl::StatusOr<std::string> RunHere(PendingCall& call, Context& context);

  const ServerOptions options_;
  const DatasetStore& datasets_;
  std::unique_ptr<Lanes> lanes_;
};

}  // namespace graphinfo
