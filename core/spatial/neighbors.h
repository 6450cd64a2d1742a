#pragma once

#include <cstdint>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/spatial/norm.h"

namespace graphinfo {

struct NeighborOptions {
  int k = 5;
  Norm norm = Norm::kEuclidean;
};

// One row for each query, nearest first. Among equally distant points the
// lower row comes first, so the answer is unique.
struct Neighbors {
  Matrix<int32_t> rows;
  Matrix<double> distances;
};

// The exact k nearest other points of each point. A copy of a point is a
// neighbour at distance 0.
absl::StatusOr<Neighbors> NearestNeighbors(const Points& x,
                                           const NeighborOptions& options,
                                           const Context& context);

// The exact k nearest points of x to each query.
absl::StatusOr<Neighbors> NearestNeighbors(const Points& x,
                                           const Points& queries,
                                           const NeighborOptions& options,
                                           const Context& context);

// Requires k >= 1 and more than k rows.
absl::Status CheckNeighborCount(const Points& x, int k);

}  // namespace graphinfo
