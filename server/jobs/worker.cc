#include "server/jobs/worker.h"

#include <oneapi/tbb/global_control.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "absl/time/clock.h"
#include "server/jobs/sweep.h"
#include "server/jobs/work_folder.h"
#include "server/methods/registry.h"

namespace graphinfo {
namespace {

// Finished rows on their way to the folder. One thread adds and another
// publishes, so a long step does not hold back the rows before it.
class Outbox {
 public:
  Outbox(WorkFolder folder, File bookmark_file, int32_t published)
      : folder_(std::move(folder)),
        bookmark_file_(std::move(bookmark_file)),
        bookmark_{.published = published} {}

  absl::Status Begin(int32_t step) {
    const std::lock_guard lock(mutex_);
    bookmark_.step = step;
    bookmark_.progress = 0;
    return WorkFolder::WriteBookmark(bookmark_file_, bookmark_);
  }

  // By whole percents. Failing to say so is no failure of the step.
  void Advance(double share) {
    const std::lock_guard lock(mutex_);
    if (share < bookmark_.progress + 0.01) return;
    bookmark_.progress = static_cast<float>(share);
    WorkFolder::WriteBookmark(bookmark_file_, bookmark_).IgnoreError();
  }

  absl::Status Add(const v1::JobRow& row) {
    constexpr size_t kMaxBytes = 1 << 20;
    std::unique_lock lock(mutex_);
    WorkFolder::AppendRow(row, rows_);
    ++count_;
    if (rows_.size() < kMaxBytes) return absl::OkStatus();
    lock.unlock();
    return Publish();
  }

  absl::Status Publish() {
    const std::lock_guard in_order(publishing_);
    std::unique_lock lock(mutex_);
    const std::string rows = std::exchange(rows_, "");
    const int32_t count = std::exchange(count_, 0);
    if (count == 0) return absl::OkStatus();
    lock.unlock();
    RETURN_IF_ERROR(folder_.PublishResults(rows));
    lock.lock();
    bookmark_.published += count;
    return WorkFolder::WriteBookmark(bookmark_file_, bookmark_);
  }

 private:
  const WorkFolder folder_;
  const File bookmark_file_;
  std::mutex publishing_;
  std::mutex mutex_;
  Bookmark bookmark_;
  std::string rows_;
  int32_t count_ = 0;
};

struct Task {
  absl::Status Compute() {
    const Caller caller{kLocalOwner, &datasets, memory_limit,
                        sweep.keeps_arrays()};
    for (const int32_t step : steps) {
      RETURN_IF_ERROR(outbox->Begin(step));
      v1::JobRow row;
      row.set_row(sweep.RowOf(step));
      Context context;
      context.set_listener([this](double share) { outbox->Advance(share); });
      const auto response =
          Run(sweep.method(), sweep.RequestAt(row.row()), caller, context);
      if (response.ok()) {
        row.mutable_response()->PackFrom(**response);
      } else {
        *row.mutable_failure() = FailureOf(response.status());
      }
      RETURN_IF_ERROR(outbox->Add(row));
      if (yielding) break;
    }
    return outbox->Begin(Bookmark::kNoStep);
  }

  Sweep sweep;
  DatasetStore datasets;
  double memory_limit;
  std::vector<int32_t> steps;
  std::unique_ptr<Outbox> outbox;
  std::atomic<bool> yielding = false;
  std::atomic<bool> ended = false;
  absl::Status status = {};
};

absl::StatusOr<std::shared_ptr<Task>> OpenTask(const WorkerOptions& options) {
  const WorkFolder folder(options.folder);
  ASSIGN_OR_RETURN(v1::SubmitRequest submission, folder.ReadSubmission());
  ASSIGN_OR_RETURN(Sweep sweep, Sweep::Make(std::move(submission)));
  ASSIGN_OR_RETURN(DatasetStore datasets, DatasetStore::Open(options.folder));
  ASSIGN_OR_RETURN(std::vector<int32_t> steps, folder.ReadTask(options.task));
  const int32_t published = std::min<uint32_t>(
      folder.ReadBookmark(options.task).value_or(Bookmark()).published,
      steps.size());
  steps.erase(steps.begin(), steps.begin() + published);
  ASSIGN_OR_RETURN(File bookmark, folder.OpenBookmark(options.task));
  return std::shared_ptr<Task>(new Task{
      std::move(sweep), std::move(datasets), options.memory_limit,
      std::move(steps),
      std::make_unique<Outbox>(folder, std::move(bookmark), published)});
}

}  // namespace

absl::Status RunWorker(const WorkerOptions& options) {
  // Blocked before any thread starts, so that only sigtimedwait receives them.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, kYieldSignal, ThreadsSignal()})
    sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  ASSIGN_OR_RETURN(const std::shared_ptr<Task> task, OpenTask(options));
  constexpr auto kThreads = tbb::global_control::max_allowed_parallelism;
  std::optional<tbb::global_control> threads(std::in_place, kThreads,
                                             options.threads);
  std::thread([task] {
    task->status = task->Compute();
    task->ended = true;
    kill(getpid(), SIGTERM);
  }).detach();

  const timespec pause =
      absl::ToTimespec(absl::Seconds(options.publish_seconds));
  for (int signal = 0; signal != SIGTERM;) {
    siginfo_t details;
    signal = sigtimedwait(&signals, &details, &pause);
    if (signal == kYieldSignal) {
      task->yielding = true;
    } else if (signal == ThreadsSignal()) {
      threads.emplace(kThreads, std::max(1, details.si_value.sival_int));
    } else {
      RETURN_IF_ERROR(task->outbox->Publish());
    }
  }
  return task->ended ? task->status : absl::AbortedError("it was told to stop");
}

}  // namespace graphinfo
