#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace graphinfo {

// A fixed number of threads behind a bounded first-in, first-out queue.
class WorkQueue {
 public:
  using Ticket = uint64_t;

  WorkQueue(size_t threads, size_t capacity);
  // Runs what is waiting, then joins the threads.
  ~WorkQueue();

  // Nothing if `capacity` tasks are already waiting for a thread.
  std::optional<Ticket> Submit(std::function<void()> task);
  // Returns true if the task had not started, and now never will.
  bool Withdraw(Ticket ticket);

 private:
  void Serve();

  const size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Ticket, std::function<void()>> waiting_;
  size_t idle_;
  Ticket next_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace graphinfo
