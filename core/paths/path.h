#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

inline constexpr size_t kMaxPaths = 1000;

// With no points and an infinite length if there is no way.
struct Path {
  int32_t source = 0;  // Positions in the lists of each.
  int32_t target = 0;
  double length = 0;
  Matrix<double> points = {};      // From the source on.
  std::vector<int32_t> rows = {};  // In a graph; -1 for an added point.
};

// Whether to trace `count` paths, given what was asked.
inline absl::StatusOr<bool> ShouldTrace(std::optional<bool> asked,
                                        size_t count) {
  if (asked.value_or(false) && count > kMaxPaths)
    return TooLarge("trace: that is ", count, " paths, and the limit is ",
                    kMaxPaths);
  return asked.value_or(count <= kMaxPaths);
}

}  // namespace graphinfo
