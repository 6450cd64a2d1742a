#include "server/jobs/scheduler.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace graphinfo {
namespace {

// Later ones wait, which bounds the server's memory.
constexpr int kMaxActiveJobs = 256;

bool Succeeded(const absl::Status& status) {
  if (!status.ok()) spdlog::error("jobs: {}", absl::StrCat(status.message()));
  return status.ok();
}

}  // namespace

Scheduler::Scheduler(JobOptions options, std::filesystem::path work_root,
                     std::unique_ptr<Executor> executor, JobStore& store,
                     const DatasetStore& datasets, std::function<void()> chore)
    : options_(std::move(options)),
      work_root_(std::move(work_root)),
      store_(store),
      datasets_(datasets),
      chore_(std::move(chore)),
      executor_(std::move(executor)),
      thread_([this](const std::stop_token& stop) { Serve(stop); }) {}

void Scheduler::Wake() {
  const std::lock_guard lock(mutex_);
  changed_ = true;
  woken_.notify_one();
}

void Scheduler::Annotate(v1::Job& job) const {
  if (HasEnded(job)) return;
  if (job.executor() != options_.executor) {
    job.set_note(absl::StrCat("this job belongs to a server with --executor ",
                              job.executor(), "; start that to follow it"));
  }
  const std::lock_guard lock(mutex_);
  if (const auto found = outlooks_.find(job.id()); found != outlooks_.end())
    job.MergeFrom(found->second);
}

bool Scheduler::idle() const {
  const std::lock_guard lock(mutex_);
  return idle_ && !changed_;
}

void Scheduler::Serve(const std::stop_token& stop) {
  constexpr std::chrono::seconds kRetry(1);
  Clock::time_point next_chore = Clock::now();
  bool agreed = false;
  bool purging = false;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    if (std::exchange(changed_, false)) {
      agreed = idle_ = false;
      purging = true;
    }
    lock.unlock();
    if (Clock::now() >= next_chore) {
      chore_();
      next_chore = Clock::now() + std::chrono::hours(1);
    }
    if (!agreed) agreed = Reconcile();
    const bool some_ended = !active_.empty() && !RunRound();
    if (purging) {
      const absl::StatusOr<bool> more = store_.Purge();
      purging = Succeeded(more.status()) && *more;
    }
    lock.lock();
    outlooks_.clear();
    for (const ActiveJob& job : active_) outlooks_[job.id()] = job.Outlook();
    changed_ |= some_ended;
    idle_ = active_.empty() && !purging;

    std::chrono::duration<double> pause = next_chore - Clock::now();
    if (!agreed) pause = kRetry;
    if (!active_.empty()) pause = executor_->pause();
    if (purging) pause = std::chrono::milliseconds(1);
    woken_.wait_for(lock, stop, pause, [this] { return changed_; });
  }
  lock.unlock();
  executor_.reset();  // Workers end with the thread that started them.
}

bool Scheduler::Retire(const std::string& id) {
  if (!Succeeded(executor_->Stop(id))) return false;
  const WorkFolder folder(work_root_ / id);
  if (!folder.ResultFiles().empty()) {
    const auto job = store_.FindAny(id);
    if (!Succeeded(job.status())) return false;
    // Rows that cannot be stored now stay, for when the job is resumed.
    if (const std::optional<StoredJob>& stored = *job;
        stored && !ActiveJob(*stored, folder.path(), store_, datasets_,
                             options_.memory_limit)
                       .failure()
                       .ok())
      return true;
  }
  Remove(folder.path());
  return true;
}

bool Scheduler::Reconcile() {
  const auto wanted = store_.Unended(options_.executor, kMaxActiveJobs);
  if (!Succeeded(wanted.status())) return false;
  std::map<std::string, int> attempts;
  for (const StoredJob& job : *wanted) attempts[job.job.id()] = job.attempt;

  active_.remove_if([&](ActiveJob& job) {
    const auto found = attempts.find(job.id());
    if (found != attempts.end() && found->second == job.stored().attempt)
      return false;
    spdlog::info("job={} stopped: finished_rows={} of {}", job.id(),
                 job.stored().job.finished_rows(), job.stored().job.rows());
    Succeeded(executor_->Stop(job.id()));
    return true;
  });
  // Of those, and of any that a crash left.
  bool cleared = true;
  for (const std::string& id : NamesIn(work_root_)) {
    if (!attempts.contains(id)) cleared = cleared && Retire(id);
  }
  for (const StoredJob& job : *wanted) {
    if (std::ranges::count(active_, job.job.id(), &ActiveJob::id) > 0) continue;
    spdlog::info("job={} started: method={} rows={}", job.job.id(),
                 job.job.method(), job.job.rows());
    active_.emplace_back(job, work_root_ / job.job.id(), store_, datasets_,
                         options_.memory_limit);
  }
  return cleared;
}

bool Scheduler::RunRound() {
  std::vector<ActiveJob*> jobs;
  for (ActiveJob& job : active_) {
    job.Collect();
    jobs.push_back(&job);
  }
  executor_->Round(jobs);
  bool all_go_on = true;
  for (ActiveJob& job : active_) {
    if (!job.failure().ok()) {
      // If this fails too, the note gives the cause until it succeeds.
      if (store_.End(job.stored(), v1::JOB_STATE_FAILED, job.failure()).ok())
        Succeeded(At("job=" + job.id(), job.failure()));
    }
    all_go_on &= !HasEnded(job.stored().job);
  }
  return all_go_on;
}

}  // namespace graphinfo
