// A worker gets many steps at once, so that tiny ones cost little. It is asked
// to yield when another job is due a turn or a core is idle, and the steps
// that it has not begun go to others.

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <list>
#include <map>

#include "server/jobs/executor.h"
#include "server/jobs/worker.h"

namespace graphinfo {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds kTurn(1000);
// Several times the cost of starting a worker.
constexpr milliseconds kShortestTurn(50);
constexpr int kMaxTaskSteps = 100'000;

// How many processes the kernel has killed for lack of memory.
int64_t MemoryKills() {
  std::ifstream counters("/proc/vmstat");
  std::string name;
  for (int64_t count = 0; counters >> name >> count;) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

struct Worker {
  ActiveJob* job;
  int task;
  std::vector<int32_t> steps;
  Process process;
  int64_t memory_kills = MemoryKills();
  Clock::time_point start = Clock::now();
  std::optional<Clock::time_point> asked_to_yield = {};
  int threads = 1;

  int32_t CurrentStep() const {
    return job->folder().ReadBookmark(task).value_or(Bookmark()).step;
  }
  // Those after the current one; none before it has begun.
  std::span<const int32_t> LaterSteps() const {
    const int32_t current = CurrentStep();
    if (current == Bookmark::kNoStep) return {};
    return {std::ranges::upper_bound(steps, current), steps.end()};
  }
  // Within a long step, it has kept its core past the end of its turn.
  bool overdue() const {
    return asked_to_yield && Clock::now() - *asked_to_yield > kTurn;
  }

  void Yield() {
    process.Signal(kYieldSignal);
    asked_to_yield = Clock::now();
    const std::span<const int32_t> later = LaterSteps();
    job->GiveBack(later);
    steps.resize(steps.size() - later.size());
  }

  void Settle(const Process::Exit& exit) {
    job->Collect();
    if (exit.signal == SIGKILL && MemoryKills() > memory_kills) {
      job->Blame(CurrentStep(),
                 {TooLarge("the worker was killed for lack of memory")});
    } else if (!exit.ok()) {
      const std::string output = process.output().substr(0, 500);
      // A worker's exit status is the code of its error.
      const auto code = static_cast<absl::StatusCode>(exit.status);
      const absl::Status cause(
          code == absl::StatusCode::kResourceExhausted
              ? code
              : absl::StatusCode::kAborted,
          absl::StrCat("the worker ended with ", exit.Text(),
                       output.empty() ? "" : ": ", output));
      job->Blame(exit.signal == 0 ? Bookmark::kNoStep : CurrentStep(),
                 {cause, exit.signal == SIGKILL || exit.signal == SIGTERM});
    }
    job->GiveBack(steps);
    job->folder().RemoveTask(task);
  }
};

class LocalExecutor : public Executor {
 public:
  explicit LocalExecutor(JobOptions options) : options_(std::move(options)) {}

  // Lets workers publish what they have.
  ~LocalExecutor() override {
    for (const Worker& worker : workers_) worker.process.Signal(SIGTERM);
    const Clock::time_point deadline = Clock::now() + kTurn;
    for (Worker& worker : workers_) {
      while (!worker.process.Poll() && Clock::now() < deadline) usleep(2000);
    }
  }

  std::chrono::duration<double> pause() const override {
    return milliseconds(10);
  }

  void Round(std::span<ActiveJob* const> jobs) override {
    workers_.remove_if([](Worker& worker) {
      const std::optional<Process::Exit> exit = worker.process.Poll();
      if (exit) worker.Settle(*exit);
      return exit.has_value();
    });
    ActiveJob* next = Neediest(jobs);
    for (; next != nullptr && HasRoom(*next); next = Neediest(jobs))
      Start(*next);
    if (next != nullptr) {
      MakeRoom(*next);
    } else if (std::ssize(workers_) < options_.workers) {
      SpreadWork();
    }
    for (Worker& worker : workers_) {
      const int share = std::max<int>(1, options_.workers / workers_.size());
      if (std::exchange(worker.threads, share) != share)
        worker.process.Signal(ThreadsSignal(), share);
    }
    options_.ledger->jobs = Admitted();
  }

  absl::Status Stop(const std::string& job_id) override {
    workers_.remove_if(
        [&](const Worker& worker) { return worker.job->id() == job_id; });
    last_tasks_.erase(job_id);
    options_.ledger->jobs = Admitted();
    return absl::OkStatus();
  }

 private:
  int WorkersOf(const ActiveJob& job) const {
    return static_cast<int>(std::ranges::count(workers_, &job, &Worker::job));
  }

  // Cores are shared between users first, and then between the jobs of each.
  std::pair<int, int> ShareOf(const ActiveJob& job) const {
    const auto of_user =
        std::ranges::count_if(workers_, [&](const Worker& worker) {
          return worker.job->owner() == job.owner();
        });
    return {of_user, WorkersOf(job)};
  }

  // Of those with free steps: the least share, then the longest wait.
  ActiveJob* Neediest(std::span<ActiveJob* const> jobs) {
    const auto rank = [&](const ActiveJob* job) {
      const auto [of_user, own] = ShareOf(*job);
      return std::tuple(of_user, last_turns_[job->owner()], own,
                        last_tasks_[job->id()]);
    };
    ActiveJob* best = nullptr;
    for (ActiveJob* job : jobs) {
      if (job->free_steps() > 0 && (best == nullptr || rank(job) < rank(best)))
        best = job;
    }
    return best;
  }

  double Admitted() const {
    double bytes = 0;
    for (const Worker& worker : workers_) bytes += worker.job->memory();
    return bytes;
  }

  bool HasMemory(const ActiveJob& job) const {
    const double bytes = Admitted() + job.memory();
    return bytes <= options_.memory_limit &&
           bytes + options_.ledger->calls <=
               std::max(options_.memory_limit, options_.ledger->limit);
  }

  // Long steps do not keep out a job that has no worker.
  bool HasRoom(const ActiveJob& job) const {
    const auto overdue = WorkersOf(job) == 0
                             ? std::ranges::count_if(workers_, &Worker::overdue)
                             : 0;
    // Nor do one user's long steps keep out another user.
    const int most = ShareOf(job).first == 0 ? INT32_MAX : options_.workers;
    return HasMemory(job) &&
           std::ssize(workers_) <
               options_.workers + std::min<int>(overdue, most);
  }

  void Start(ActiveJob& job) {
    // Leaves a share for each core that is free, or soon will be.
    const auto busy = std::ranges::count_if(
        workers_, [](const Worker& worker) { return !worker.asked_to_yield; });
    const int shares = std::max<int>(1, options_.workers - busy);
    std::vector<int32_t> steps = job.Take(
        std::min(kMaxTaskSteps, (job.free_steps() + shares - 1) / shares));
    const int task = last_turns_[job.owner()] = last_tasks_[job.id()] =
        ++tasks_;
    job.Fail(job.folder().WriteTask(task, steps));
    if (!job.failure().ok()) return;
    absl::StatusOr<Process> process =
        Process::Start({options_.worker, "--job", job.folder().path(), "--task",
                        absl::StrCat(task), "--memory-bytes",
                        absl::StrCat(options_.memory_limit), "--server-pid",
                        absl::StrCat(getpid())},
                       {});
    if (!process.ok()) return job.Fail(process.status());
    workers_.push_back({&job, task, std::move(steps), *std::move(process)});
    job.MarkRunning();
  }

  // One at a time, from a user or a job that has more workers.
  void MakeRoom(const ActiveJob& waiting) {
    for (const Worker& worker : workers_) {
      if (worker.asked_to_yield && !worker.overdue()) return;
    }
    for (Worker& worker : workers_) {
      if (!worker.asked_to_yield && Clock::now() - worker.start > kTurn &&
          ShareOf(*worker.job) > ShareOf(waiting) &&
          (worker.job->owner() == waiting.owner() ||
           ShareOf(*worker.job).first > ShareOf(waiting).first))
        return worker.Yield();
    }
  }

  void SpreadWork() {
    for (Worker& worker : workers_) {
      if (!worker.asked_to_yield && worker.steps.size() > 1 &&
          Clock::now() - worker.start > kShortestTurn &&
          HasMemory(*worker.job) && !worker.LaterSteps().empty())
        return worker.Yield();
    }
  }

  const JobOptions options_;
  std::list<Worker> workers_;  // The oldest first.
  int tasks_ = 0;
  std::map<std::string, int> last_tasks_;  // By job.
  std::map<std::string, int> last_turns_;  // By user.
};

}  // namespace

std::unique_ptr<Executor> NewLocalExecutor(const JobOptions& options) {
  return std::make_unique<LocalExecutor>(options);
}

}  // namespace graphinfo
