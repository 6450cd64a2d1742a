#pragma once

#include "core/base/context.h"
#include "core/base/status.h"
#include "core/graph/graph.h"

namespace graphinfo {

// The entropy, in nats, of where a random walk is in the long run:
// -sum p log p, with p a node's share of all the degrees. In a directed graph p
// is found by iteration, and every node with an edge must reach every other.
absl::StatusOr<double> RandomWalkEntropy(const Graph& graph,
                                         const Context& context);

// The entropy of one step of that walk, given where it is.
absl::StatusOr<double> WalkEntropyRate(const Graph& graph,
                                       const Context& context);

}  // namespace graphinfo
