#pragma once

#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "server/jobs/executor.h"

namespace graphinfo {

// The thread that makes what runs agree with what the job store says.
class Scheduler {
 public:
  // Each job gets a folder in `work_root`. `chore` runs at first and hourly.
  Scheduler(JobOptions options, std::filesystem::path work_root,
            std::unique_ptr<Executor> executor, JobStore& store,
            const DatasetStore& datasets, std::function<void()> chore);

  // After a job was added, ended or deleted.
  void Wake();
  // Adds what only a running server knows.
  void Annotate(v1::Job& job) const;
  // Whether there is nothing to run or to clear away.
  bool idle() const;

 private:
  using Clock = std::chrono::steady_clock;

  void Serve(const std::stop_token& stop);
  // Each returns whether it is done, or must be called again.
  bool Reconcile();
  bool RunRound();
  bool Retire(const std::string& id);

  const JobOptions options_;
  const std::filesystem::path work_root_;
  JobStore& store_;
  const DatasetStore& datasets_;
  const std::function<void()> chore_;
  std::list<ActiveJob> active_;
  std::unique_ptr<Executor> executor_;  // Goes before the jobs that it runs.

  mutable std::mutex mutex_;
  std::condition_variable_any woken_;
  bool changed_ = true;
  bool idle_ = false;
  std::map<std::string, v1::Job> outlooks_;
  std::jthread thread_;
};

}  // namespace graphinfo
