#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace graphinfo {

// Something that the reader of a result should know. `code` is stable.
struct Warning {
  std::string code;
  std::string message;
};

// What one computation shares: its stop flag, its warnings and its loops.
//
// Loops hand out the same ranges whatever the number of threads, so a result
// assembled range by range has the same bits. They return CANCELLED, with
// ranges left undone, once Stop() is called: keep a range to milliseconds.
class Context {
 public:
  using Range = absl::FunctionRef<void(size_t begin, size_t end)>;

  Context() = default;
  // For a part of the work that has warnings of its own. Stops with `parent`.
  explicit Context(const Context* parent) : parent_(parent) {}

  // A grain for loops that spend nanoseconds on each element.
  static constexpr size_t kLightGrain = size_t{1} << 15;
  // The grain, in rows, for such a loop over rows of `width` elements.
  static size_t RowGrain(size_t width) { return kLightGrain / (width + 1) + 1; }

  // Safe from any thread.
  void Stop() { stopped_.store(true, std::memory_order_relaxed); }
  bool stopped() const {
    for (const Context* own = this; own != nullptr; own = own->parent_) {
      if (own->stopped_.load(std::memory_order_relaxed)) return true;
    }
    return false;
  }
  absl::Status status() const;

  // Covers [0, count) with ranges of `grain`, on all threads.
  absl::Status ParallelFor(size_t count, size_t grain, Range body) const;
  // The same, in order, on this thread.
  absl::Status SerialFor(size_t count, size_t grain, Range body) const;
  // Shorthands for loops that spend nanoseconds on each of `width` elements of
  // each index.
  template <typename Body>
  absl::Status ParallelEach(size_t count, size_t width, Body body) const {
    return ParallelFor(count, RowGrain(width), EachOf(body));
  }
  template <typename Body>
  absl::Status SerialEach(size_t count, size_t width, Body body) const {
    return SerialFor(count, RowGrain(width), EachOf(body));
  }
  // Runs long tasks that may fail. Returns the error of the lowest index.
  absl::Status ParallelTry(size_t count,
                           absl::FunctionRef<absl::Status(size_t)> task) const;
  // The sum of term(i) over [0, count). Meaningless once stopped.
  double Sum(size_t count, absl::FunctionRef<double(size_t)> term) const;
  // Runs both, at once if a thread is free.
  static void Fork(absl::FunctionRef<void()> first,
                   absl::FunctionRef<void()> second);

  // Tells the listener, if there is one, what share of the work is done. Not
  // for use inside a parallel loop.
  void Progress(double share) const {
    if (listener_) listener_(share);
  }
  void set_listener(std::function<void(double)> listener) {
    listener_ = std::move(listener);
  }

  // Drops a repeat. Not for use inside a parallel loop.
  void Warn(std::string code, std::string message);
  const std::vector<Warning>& warnings() const { return warnings_; }

 private:
  template <typename Body>
  static auto EachOf(Body& body) {
    return [&body](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) body(i);
    };
  }

  const Context* parent_ = nullptr;
  std::atomic<bool> stopped_ = false;
  std::vector<Warning> warnings_;
  std::function<void(double)> listener_;
};

}  // namespace graphinfo
