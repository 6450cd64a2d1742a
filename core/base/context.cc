#include "core/base/context.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

namespace graphinfo {

// ThreadSanitizer cannot see how the oneTBB library orders its threads.
#ifdef GRAPHINFO_PLAIN_THREADS
constexpr bool kPlainThreads = true;
#else
constexpr bool kPlainThreads = false;
#endif

absl::Status Context::status() const {
  return stopped() ? absl::CancelledError("the call was cancelled")
                   : absl::OkStatus();
}

absl::Status Context::ParallelFor(size_t count, size_t grain,
                                  Range body) const {
  if (count <= grain) return SerialFor(count, grain, body);
  const auto range = [&](size_t begin) {
    if (!stopped()) body(begin, std::min(begin + grain, count));
  };
  if constexpr (kPlainThreads) {
    const auto half = [&](size_t begin) {
      for (; begin < count; begin += 2 * grain) range(begin);
    };
    Fork([&] { half(0); }, [&] { half(grain); });
  } else {
    tbb::parallel_for(size_t{0}, count, grain, range);
  }
  return status();
}

absl::Status Context::SerialFor(size_t count, size_t grain, Range body) const {
  for (size_t begin = 0; begin < count && !stopped(); begin += grain) {
    body(begin, std::min(begin + grain, count));
  }
  return status();
}

absl::Status Context::ParallelTry(
    size_t count, absl::FunctionRef<absl::Status(size_t)> task) const {
  std::vector<absl::Status> results(count);
  absl::Status first = ParallelFor(count, 1, [&](size_t i, size_t) {
    // Or a thread that waits within one task would start others, without bound.
    tbb::this_task_arena::isolate([&] { results[i] = task(i); });
  });
  for (const absl::Status& result : results) first.Update(result);
  return first;
}

double Context::Sum(size_t count,
                    absl::FunctionRef<double(size_t)> term) const {
  constexpr size_t kGrain = 4096;
  std::vector<double> parts(count / kGrain + 1);
  ParallelFor(count, kGrain, [&](size_t begin, size_t end) {
    double sum = 0;
    for (size_t i = begin; i < end; ++i) sum += term(i);
    parts[begin / kGrain] = sum;
  }).IgnoreError();
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

void Context::Fork(absl::FunctionRef<void()> first,
                   absl::FunctionRef<void()> second) {
  if constexpr (kPlainThreads) {
    const std::jthread other(second);
    first();
  } else {
    tbb::parallel_invoke(second, first);
  }
}

void Context::Warn(std::string code, std::string message) {
  if (std::ranges::find(warnings_, message, &Warning::message) ==
      warnings_.end())
    warnings_.push_back({std::move(code), std::move(message)});
}

}  // namespace graphinfo
