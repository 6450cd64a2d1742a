#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/fast_marching.h"

namespace graphinfo {

// What March() wrote, read between the nodes.
struct TimeField {
  struct Arrival {
    double time;     // Infinite in an obstacle, and where no front came.
    int32_t source;  // Then -1.
  };

  // From the nodes around the place.
  Arrival Interpolate(const Place& place) const;
  // Also from any source close by, which may hold no node.
  Arrival ArrivalAt(const Place& place) const;
  // Whether the place is within a cell of the source, by a clear line.
  bool IsBeside(const Place& place, int32_t source) const;
  // Whether a short line crosses only cells faster than `slowest`.
  bool IsClear(const Place& from, const Place& to, double slowest) const;
  int32_t SourceOf(size_t cell) const {
    return nearest.empty() ? 0 : nearest[cell];
  }
  // The quickest way to a place from the source that arrives there, in steps of
  // about a cell or less. It stays in open cells, and always begins at a
  // source.
  absl::StatusOr<std::vector<Place>> PathTo(const Place& target, int32_t source,
                                            const Context& context) const;

  const Medium& medium;
  std::span<const Place> sources;
  std::span<const double> time;
  std::span<const int32_t> nearest;
};

}  // namespace graphinfo
