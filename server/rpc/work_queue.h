#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/base/status.h"
#include "server/system/memory.h"

namespace graphinfo {

struct QueueLimits {
  size_t running = 4;
  // Beyond those, each for a user who has nothing running.
  size_t spare = 0;
  // For each user: tasks that cannot start, and the bytes that they hold.
  size_t waiting = std::numeric_limits<size_t>::max();
  double waiting_bytes = std::numeric_limits<double>::infinity();
  // For all the tasks that run, with the ledger's jobs.
  double memory = std::numeric_limits<double>::infinity();
  MemoryLedger* ledger = nullptr;
};

// Threads behind a queue for each user. The next turn goes to the user with the
// fewest tasks running, and then to the one whose last turn was longest ago.
class WorkQueue {
 public:
  using Ticket = uint64_t;
  struct Task {
    std::string user;
    std::function<void()> run;
    double memory = 0;  // While it runs.
    double bytes = 0;   // While it waits.
  };
  struct Load {
    size_t running = 0;
    size_t waiting = 0;
  };

  explicit WorkQueue(const QueueLimits& limits = {});
  // Runs what is waiting, then joins the threads.
  ~WorkQueue();

  absl::StatusOr<Ticket> Submit(Task task);
  // Returns true if the task had not started, and now never will.
  bool Withdraw(const std::string& user, Ticket ticket);
  Load load() const;

 private:
  struct User {
    std::map<Ticket, Task> waiting;
    double bytes = 0;
    size_t running = 0;
    uint64_t last_turn = 0;
  };

  bool HasThreadFor(const User& user) const;
  // Gives threads to all the tasks that may start.
  void Admit();
  void Serve();

  const QueueLimits limits_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, User> users_;
  std::map<Ticket, Task> admitted_;  // Until a thread wakes for them.
  Load load_;
  double memory_ = 0;
  uint64_t turns_ = 0;
  Ticket next_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace graphinfo
