#pragma once

#include <cstdint>
#include <string>

#include "core/graph/bit_graph.h"
#include "core/graph/graph.h"
#include "core/models/graph_model.h"

// Every pair of nodes gets exactly its probability. Streams of different names
// are independent.

namespace graphinfo {

struct SampledGraph {
  Nodes nodes;
  EdgeList edges;  // Each once, from its lower node.
};

// Takes time linear in the nodes and edges, unless a radial kernel has many
// dimensions.
absl::StatusOr<SampledGraph> SampleGraph(const GraphModel& model, int n,
                                         uint64_t seed,
                                         const std::string& stream,
                                         const Context& context);

// Another sample of the same law, on this thread, in time n^2. With `by_block`
// the nodes may be in the order of their blocks, which is quicker.
absl::StatusOr<BitGraph> SampleDenseGraph(const GraphModel& model, int n,
                                          bool by_block, uint64_t seed,
                                          const std::string& stream,
                                          const Context& context);

// Roughly, the expected share of the pairs that are edges.
absl::StatusOr<double> ExpectedDensity(const GraphModel& model, int n,
                                       const Context& context);

}  // namespace graphinfo
