#pragma once

#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/graphon/motif.h"

namespace graphinfo {

// The subgraphs like each motif, in an undirected graph without loops; with
// `induced`, those whose nodes have no other edges among them. NaN for a motif
// that has no name.
absl::StatusOr<std::vector<double>> CountMotifs(const Graph& graph,
                                                std::span<const Motif> motifs,
                                                bool induced,
                                                const Context& context);

}  // namespace graphinfo
