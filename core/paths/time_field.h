#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/fast_marching.h"

namespace graphinfo {

// What March() wrote, read between the nodes.
struct TimeField {
  // Infinite in an obstacle, and where no front came.
  double TimeAt(const Place& place) const;
  // The first to reach the place's cell.
  int32_t SourceAt(const Place& place) const {
    return SourceOf(medium.grid().NearestCell(place));
  }
  int32_t SourceOf(size_t cell) const {
    return nearest.empty() ? 0 : nearest[cell];
  }
  // The quickest way from a source to a place that has a finite time, in steps
  // of under a cell. It stays in open cells, and always reaches the source.
  absl::StatusOr<std::vector<Place>> PathTo(const Place& target,
                                            const Context& context) const;

  const Medium& medium;
  std::span<const Place> sources;
  std::span<const double> time;
  std::span<const int32_t> nearest;
};

}  // namespace graphinfo
