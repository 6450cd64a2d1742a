#include "server/rpc/work_queue.h"

#include <utility>

namespace graphinfo {

WorkQueue::WorkQueue(size_t threads, size_t capacity)
    : capacity_(capacity), idle_(threads) {
  for (size_t i = 0; i < threads; ++i)
    threads_.emplace_back([this] { Serve(); });
}

WorkQueue::~WorkQueue() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

std::optional<WorkQueue::Ticket> WorkQueue::Submit(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  if (waiting_.size() >= idle_ && waiting_.size() - idle_ >= capacity_)
    return std::nullopt;
  const Ticket ticket = next_++;
  waiting_.emplace(ticket, std::move(task));
  lock.unlock();
  changed_.notify_one();
  return ticket;
}

bool WorkQueue::Withdraw(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  return waiting_.erase(ticket) > 0;
}

void WorkQueue::Serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closing_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    const auto task = waiting_.extract(waiting_.begin());
    --idle_;
    lock.unlock();
    task.mapped()();
    lock.lock();
    ++idle_;
  }
}

}  // namespace graphinfo
