#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

struct RecoveredGraph {
  static constexpr size_t kMostNodes = 5'000;

  std::vector<int32_t> ends;  // Two rows of the coordinates for each edge.
  // Commute times fix them only up to a factor in each component, so there the
  // largest is 1. Empty for an estimate.
  std::vector<double> weights;
};

// The graph with these commute-time coordinates. If they have every dimension,
// their Gram matrix is vol L^+, which gives it exactly. With `edges` it is
// estimated instead, as that many of the pairs that are nearest for their
// neighbourhoods, first joining each node to its nearest.
absl::StatusOr<RecoveredGraph> RecoverGraph(const Points& coordinates,
                                            std::optional<int> edges,
                                            const Context& context);

}  // namespace graphinfo
