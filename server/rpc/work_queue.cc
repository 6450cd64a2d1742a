#include "server/rpc/work_queue.h"

#include <utility>

namespace graphinfo {

WorkQueue::WorkQueue(const QueueLimits& limits) : limits_(limits) {
  for (size_t i = 0; i < limits.running + limits.spare; ++i)
    threads_.emplace_back([this] { Serve(); });
}

WorkQueue::~WorkQueue() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

absl::StatusOr<WorkQueue::Ticket> WorkQueue::Submit(Task task) {
  const std::lock_guard lock(mutex_);
  User& user = users_[task.user];
  const Ticket ticket = next_++;
  const double bytes = task.bytes;
  user.bytes += bytes;
  user.waiting.emplace(ticket, std::move(task));
  ++load_.waiting;
  Admit();
  const bool too_many = user.waiting.size() > limits_.waiting;
  if ((!too_many && user.bytes <= limits_.waiting_bytes) ||
      user.waiting.erase(ticket) == 0) {
    // Jobs do not say when they free memory, so a thread must be looking.
    if (limits_.ledger != nullptr) changed_.notify_one();
    return ticket;
  }
  user.bytes -= bytes;
  --load_.waiting;
  return TooLarge(
      "the server is busy, and you have the limit of ",
      too_many ? absl::StrCat(limits_.waiting, " calls")
               : absl::StrCat(limits_.waiting_bytes / 1e6, " MB of calls"),
      " waiting; try again later");
}

bool WorkQueue::Withdraw(const std::string& user, Ticket ticket) {
  const std::lock_guard lock(mutex_);
  User& own = users_[user];
  const auto task = own.waiting.extract(ticket);
  if (task.empty()) return false;
  own.bytes -= task.mapped().bytes;
  --load_.waiting;
  Admit();
  return true;
}

WorkQueue::Load WorkQueue::load() const {
  const std::lock_guard lock(mutex_);
  return load_;
}

bool WorkQueue::HasThreadFor(const User& user) const {
  return load_.running <
         limits_.running + (user.running == 0 ? limits_.spare : 0);
}

void WorkQueue::Admit() {
  while (load_.waiting > 0) {
    const double room =
        limits_.memory - memory_ -
        (limits_.ledger != nullptr ? limits_.ledger->jobs.load() : 0);
    User* next = nullptr;
    for (auto& [name, user] : users_) {
      if (user.waiting.empty() || !HasThreadFor(user) ||
          user.waiting.begin()->second.memory > std::max(room, 0.0))
        continue;
      if (next == nullptr || std::pair(user.running, user.last_turn) <
                                 std::pair(next->running, next->last_turn))
        next = &user;
    }
    if (next == nullptr) break;
    auto task = next->waiting.extract(next->waiting.begin());
    next->bytes -= task.mapped().bytes;
    next->last_turn = ++turns_;
    ++next->running;
    ++load_.running;
    --load_.waiting;
    memory_ += task.mapped().memory;
    admitted_.insert(std::move(task));
    changed_.notify_one();
  }
  if (limits_.ledger != nullptr) limits_.ledger->calls = memory_;
}

void WorkQueue::Serve() {
  std::unique_lock lock(mutex_);
  while (!closing_ || load_.waiting > 0 || !admitted_.empty()) {
    if (admitted_.empty()) {
      if (load_.waiting > 0 && (closing_ || limits_.ledger != nullptr)) {
        changed_.wait_for(lock, std::chrono::milliseconds(50));
        Admit();
      } else {
        changed_.wait(lock);
      }
      continue;
    }
    Task task = std::move(admitted_.extract(admitted_.begin()).mapped());
    lock.unlock();
    std::exchange(task.run, nullptr)();
    lock.lock();
    --users_[task.user].running;
    memory_ = --load_.running == 0 ? 0 : memory_ - task.memory;
    Admit();
  }
}

}  // namespace graphinfo
