#pragma once

#include <algorithm>
#include <thread>

#include "core/spatial/spanning_tree.h"
#include "server/methods/call.h"

// The peak bytes of the steps that methods share, for memory estimates. An
// option out of range counts as small, so that it gets its own error.

namespace graphinfo {

inline double UsableK(int k, Call::Size x) {
  return k < 1 || k > x.rows ? 1 : k;
}

// How many of `tasks` may hold their working arrays at one time.
inline double AtOnce(double tasks) {
  return std::min<double>(tasks, std::thread::hardware_concurrency());
}

// The input and a kd-tree of it.
inline double TreeBytes(Call::Size x) { return 28 * x.cells() + 20 * x.rows; }

// Heaps, results and the copy in the response.
inline double ListBytes(Call::Size x, double k) {
  return 28 * x.rows * (k + 1);
}

inline double SpanningTreeBytes(Call::Size x, int trees) {
  const double count = trees < 1 || trees > kMaxTrees ? 1 : trees;
  return TreeBytes(x) + x.rows * (60 + 60 * count);
}

// Sorted columns, and the copies that are scaled or have their ties broken.
inline double PreparationBytes(Call::Size x) {
  return 48 * x.cells() + 48 * x.rows;
}

}  // namespace graphinfo
