#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "server/jobs/active_job.h"
#include "server/jobs/options.h"

namespace graphinfo {

// Gets workers run. The scheduler's thread alone calls it.
class Executor {
 public:
  virtual ~Executor() = default;

  // Between rounds, while there are jobs.
  virtual std::chrono::duration<double> pause() const = 0;
  // Deals with the tasks that have ended, and starts tasks for free steps.
  virtual void Round(std::span<ActiveJob* const> jobs) = 0;
  // Ends a job's tasks, even those of an earlier server. After an error it is
  // called again.
  virtual absl::Status Stop(const std::string& job_id) = 0;
};

// Child processes, which share the cores in turns.
std::unique_ptr<Executor> NewLocalExecutor(const JobOptions& options);
// Job arrays, which outlive the server.
absl::StatusOr<std::unique_ptr<Executor>> NewSlurmExecutor(
    const JobOptions& options);

}  // namespace graphinfo
