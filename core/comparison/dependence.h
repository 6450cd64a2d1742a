#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/comparison/graph_points.h"

// Dependence between graphs on the same nodes.

namespace graphinfo {

// Where a graph is symmetric, the embedding must choose. The order of the nodes
// would make two graphs choose alike, and so seem dependent: each `draw` has a
// random order of its own. The points are in the order of the nodes.
absl::StatusOr<GraphPoints> DrawPoints(const Graph& graph, uint64_t draw,
                                       const GraphInformationOptions& options,
                                       const Context& context);

struct GraphDependence {
  // The estimate grows with their number, and takes time.
  static constexpr size_t kMostPairs = 5'000;

  double value = 0;
  // Of the larger of two standard scores, over random pairings of the nodes:
  // that of the information, and that of the edges in common. An embedding
  // alone would miss much, in a graph with no clear shape.
  double p_value = 1;
  double edge_information = 0;
  double scaled_edge_information = 0;
  // The nodes used: one of the first graph, and one of the other.
  Matrix<int32_t> pairs;
  // Their points, of which those with more axes are turned onto the others.
  Matrix<double> coordinates[2];
};

// Of the nodes with the same id. The rotation is fitted again for each random
// pairing, so that it gives the true one no edge.
absl::StatusOr<GraphDependence> DependenceOf(
    const Graph& graph, const Points& points, const Graph& other,
    const Points& other_points, const GraphInformationOptions& options,
    Context& context);

}  // namespace graphinfo
