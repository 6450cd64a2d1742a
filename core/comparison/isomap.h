#pragma once

#include <cstddef>
#include <cstdint>

#include "core/comparison/embedding.h"

namespace graphinfo {

// Classical scaling of the lengths of shortest paths (Tenenbaum, de Silva and
// Langford), where an edge is 1 / weight long, and components are 1.5 times the
// longest path apart. A graph of over 1,000 nodes is placed by its distances to
// a few hundred of them. Eigenvalues descend, and the axis of one that is not
// positive is 0.
absl::StatusOr<GraphEmbedding> Isomap(const Graph& graph, size_t count,
                                      uint64_t seed, const Context& context);

}  // namespace graphinfo
