#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <string>

#include "absl/status/statusor.h"

namespace graphinfo {

// Passes if the result is an error of that code whose message holds `text`.
template <typename T>
testing::AssertionResult Fails(
    const absl::StatusOr<T>& result, const std::string& text,
    absl::StatusCode code = absl::StatusCode::kInvalidArgument) {
  const std::string message(result.status().message());
  if (result.status().code() == code &&
      message.find(text) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << result.status().ToString();
}

// Runs on that many threads, however many cores there are.
template <typename Run>
auto OnThreads(int threads, Run run) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism,
                                  threads);
  return tbb::task_arena(threads).execute(run);
}

}  // namespace graphinfo
