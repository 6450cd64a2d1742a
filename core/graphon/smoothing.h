#pragma once

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/graph/graph.h"

namespace graphinfo {

// Replaces a square table H with the W that minimises 5 |W - H|^2 plus its
// total variation, by Chambolle's iteration.
absl::Status SmoothVariation(Matrix<double>& table, const Context& context);

// Averages the rows of the nodes whose counts of common neighbours are most
// like each node's own. Takes time n^3.
absl::StatusOr<Matrix<double>> SmoothNeighborhoods(const Graph& graph,
                                                   const Context& context);

}  // namespace graphinfo
