#pragma once

#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// For each point, how many points, itself included, are strictly nearer than
// its radius in the max norm. Radii must be positive.
//
// Distances are the very differences that NearestNeighbors takes, so a radius
// from there leaves out the neighbour that set it.
absl::StatusOr<Buffer<uint32_t>> CountWithin(const Points& x,
                                             std::span<const double> radii,
                                             const Context& context);

// For each query, how many points of x are within a Euclidean distance.
absl::StatusOr<Buffer<uint32_t>> CountNear(const Points& x,
                                           const Points& queries, double radius,
                                           const Context& context);

}  // namespace graphinfo
