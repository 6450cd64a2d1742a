#pragma once

#include <cstddef>

#include "core/spatial/kd_tree.h"
#include "core/spatial/neighbor.h"
#include "core/spatial/norm.h"

namespace graphinfo {

inline constexpr size_t kLaneQueries = 16;
inline constexpr size_t kMaxLaneDimensions = 6;
inline constexpr size_t kMaxLaneNeighbors = 64;

// The kernel for low d and small k. Writes the k nearest points, in order, for
// each of `count` <= kLaneQueries consecutive queries, which should lie close
// together. Returns false if it meets too many near candidates to record.
bool SearchInLanes(const KdTree& tree, Norm norm, const double* queries,
                   size_t count, size_t k, Neighbor* lists);

}  // namespace graphinfo
