#include "server/rpc/calls.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <list>

#include "server/jobs/call_worker.h"
#include "server/methods/registry.h"
#include "server/methods/wire.h"

namespace graphinfo {
namespace {

using Clock = std::chrono::steady_clock;

// What a call may have of the short lane. So little memory also bounds a step
// that cannot be stopped.
constexpr double kShortBytes = 8e6;
constexpr std::chrono::milliseconds kShortTime(8);

// Stops the contexts that outlast kShortTime. It is woken only after a rest, so
// that a stream of short calls costs it nothing.
class Timer {
 public:
  class Watch {
   public:
    Watch(Timer& timer, Context& context) : timer_(timer) {
      const std::lock_guard lock(timer.mutex_);
      place_ = timer.watched_.insert(timer.watched_.end(),
                                     {&context, Clock::now() + kShortTime});
      if (std::exchange(timer.resting_, false)) timer.woken_.notify_one();
    }
    ~Watch() {
      const std::lock_guard lock(timer_.mutex_);
      timer_.watched_.erase(place_);
    }

   private:
    Timer& timer_;
    std::list<std::pair<Context*, Clock::time_point>>::iterator place_;
  };

 private:
  void Run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (woken_.wait(lock, stop, [this] { return !resting_; })) {
      lock.unlock();
      std::this_thread::sleep_for(kShortTime / 2);
      lock.lock();
      for (const auto& [context, due] : watched_) {
        if (due < Clock::now()) context->Stop();
      }
      resting_ = watched_.empty();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any woken_;
  std::list<std::pair<Context*, Clock::time_point>> watched_;
  bool resting_ = true;
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

QueueLimits LimitsOf(const ServerOptions& options, MemoryLedger* ledger) {
  const auto running = static_cast<size_t>(options.max_running);
  return {running,
          running,
          static_cast<size_t>(options.max_queued),
          std::clamp(options.memory_limit / 20, 1.0 * kMaxRequestBytes, 1e9),
          options.memory_limit,
          ledger};
}

}  // namespace

// Each call that runs here has a thread of a lane, and all share the arena's
// helpers.
struct Calls::Lanes {
  Lanes(const ServerOptions& options, MemoryLedger& ledger)
      : limit(tbb::global_control::max_allowed_parallelism, options.threads),
        arena(4 * options.max_running + options.threads - 1,
              4 * options.max_running),
        workers({options.jobs.worker, "--calls",
                 std::filesystem::absolute(options.state_folder), "--threads",
                 absl::StrCat(options.threads), "--memory-bytes",
                 absl::StrCat(options.memory_limit), "--server-pid",
                 absl::StrCat(getpid())}),
        long_lane(LimitsOf(options, &ledger)),
        short_lane(LimitsOf(options, nullptr)) {}

  tbb::global_control limit;
  tbb::task_arena arena;
  Timer timer;
  CallWorkers workers;
  WorkQueue long_lane;
  WorkQueue short_lane;
};

Calls::Calls(const ServerOptions& options, const DatasetStore& datasets,
             MemoryLedger& ledger)
    : options_(options),
      datasets_(datasets),
      lanes_(std::make_unique<Lanes>(options, ledger)) {}

Calls::~Calls() = default;

void Calls::Start(PendingCall& call) {
  if (!call.visit.admission().ok()) return call.finish(call.visit.admission());
  Enqueue(call, lanes_->short_lane, 0, [this, &call] { TryShort(call); });
}

void Calls::Enqueue(PendingCall& call, WorkQueue& queue, double memory,
                    std::function<void()> run) {
  call.visit.Wait();
  const auto task = [&call, run = std::move(run)] {
    {
      const std::lock_guard submitted(call.mutex);
    }
    call.visit.Start();
    run();
  };
  std::unique_lock lock(call.mutex);
  const absl::StatusOr<WorkQueue::Ticket> ticket =
      call.context.stopped()
          ? absl::StatusOr<WorkQueue::Ticket>(call.context.status())
          : queue.Submit({call.visit.user(), task, memory,
                          static_cast<double>(call.request.size())});
  call.queue = ticket.ok() ? &queue : nullptr;
  call.ticket = ticket.value_or(0);
  lock.unlock();
  if (!ticket.ok()) call.finish(ticket.status());
}

void Calls::Cancel(PendingCall& call) {
  call.context.Stop();
  std::unique_lock lock(call.mutex);
  const bool waiting = call.queue != nullptr &&
                       call.queue->Withdraw(call.visit.user(), call.ticket);
  lock.unlock();
  if (waiting) call.finish(call.context.status());
}

absl::StatusOr<std::string> Calls::RunHere(PendingCall& call,
                                           Context& context) {
  // Only the parent of a private server may go into its folder.
  const Caller caller{.owner = call.visit.user(),
                      .datasets = &datasets_,
                      .memory_limit = options_.memory_limit,
                      .takes_files = call.takes_files && !options_.durable};
  // Isolated, or a thread that waits here could take up another call's loop.
  return lanes_->arena.execute([&] {
    return tbb::this_task_arena::isolate([&] {
      return Reply(call.method, *call.parsed, caller, call.raw_arrays, context);
    });
  });
}

void Calls::TryShort(PendingCall& call) {
  const auto admit = [&]() -> absl::StatusOr<double> {
    ASSIGN_OR_RETURN(call.parsed, ParseRequest(call.method, call.request));
    return MemoryOf(call.method, *call.parsed,
                    {call.visit.user(), &datasets_, options_.memory_limit});
  };
  const absl::StatusOr<double> memory = admit();
  if (!memory.ok()) return call.finish(memory.status());
  if (*memory <= kShortBytes) {
    if (!options_.isolate) return call.finish(RunHere(call, call.context));
    Context moment(&call.context);
    absl::StatusOr<std::string> reply = [&] {
      const Timer::Watch watch(lanes_->timer, moment);
      return RunHere(call, moment);
    }();
    // What a stopped call returns may rest on half a sum.
    if (!moment.stopped()) return call.finish(std::move(reply));
  }
  if (options_.isolate) call.parsed.reset();
  Enqueue(call, lanes_->long_lane, *memory, [this, &call] {
    if (!options_.isolate) return call.finish(RunHere(call, call.context));
    call.finish(lanes_->workers.Ask(call.method, call.request,
                                    call.visit.user(), call.raw_arrays,
                                    datasets_, call.context));
  });
}

WorkQueue::Load Calls::load() const {
  const WorkQueue::Load first = lanes_->short_lane.load();
  const WorkQueue::Load second = lanes_->long_lane.load();
  return {first.running + second.running, first.waiting + second.waiting};
}

}  // namespace graphinfo
