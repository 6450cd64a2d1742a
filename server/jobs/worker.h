#pragma once

#include <chrono>
#include <csignal>
#include <filesystem>

#include "core/base/status.h"
#include "server/methods/call.h"

namespace graphinfo {

// Makes a worker end after the step that it is on.
inline constexpr int kYieldSignal = SIGUSR1;
// Carries the number of threads that a worker may use.
inline int ThreadsSignal() { return SIGRTMIN; }

struct WorkerOptions {
  std::filesystem::path folder;
  int task = 0;
  int threads = 1;
  double memory_limit = Caller::DefaultMemoryLimit();
  // The most work that a crash can lose, besides the step under way.
  double publish_seconds = 0.2;
};

// Computes the steps of a task, from where an earlier run of it stopped. On
// SIGTERM it publishes what it has. It may leave a thread running, so the
// process must end with _Exit().
absl::Status RunWorker(const WorkerOptions& options);

}  // namespace graphinfo
