#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/comparison/graph_points.h"
#include "core/comparison/registration.h"

// Measures between graphs whose ids mean nothing. Each graph is embedded in its
// canonical order, and each pair is taken in a canonical order too, so neither
// labels nor the order of the arguments change a result.

namespace graphinfo {

struct Shape {
  static constexpr size_t kMostNodes = 10'000;
  static constexpr int kUsualDimensions = 16;

  static absl::Status CheckSize(const Graph& graph);
  static absl::StatusOr<Shape> Of(const Graph& graph,
                                  const GraphInformationOptions& options,
                                  const Context& context);

  std::vector<uint32_t> order;  // The node of each point.
  Graph graph;                  // In that order.
  uint64_t digest = 0;          // Of its edges.
  Matrix<double> points;
  Cloud cloud;
  double self_information = 0;
  bool arbitrary = false;  // A repeated eigenvalue was cut short.
};

// Aligning makes even independent graphs share information, so none of this is
// evidence of dependence.
struct Similarity {
  // From 0 to 1: the mean of information / self_information and edges' scaled.
  double value = 0;
  double information = 0;
  double self_information = 0;  // The geometric mean of the two graphs' own.
  double edge_information = 0;
  double scaled_edge_information = 0;
  // The root mean square distance between partners, after the drift.
  double residual = 0;
  // For each node of the smaller graph: one of the first, and one of the other.
  Matrix<int32_t> pairs;
  // The points of both, in the order of their nodes, as aligned.
  Matrix<double> coordinates[2];
};

absl::StatusOr<Similarity> SimilarityOf(const Shape& graph, const Shape& other,
                                        const GraphInformationOptions& options,
                                        const Context& context);

// Whether two graphs have shapes, one size, and nearly the same degrees.
bool MayBeNearCopies(const Graph& graph, const Graph& other);

// The nodes of two graphs of one size, with partners in the same place.
absl::StatusOr<std::pair<std::vector<uint32_t>, std::vector<uint32_t>>>
PartnersByShape(const Graph& graph, const Graph& other, const Context& context);

// Of the aligned points, from 0 to 1, by the edges between the two sets in
// their spanning tree. It is 0 wherever the sets mix as well as chance would.
absl::StatusOr<double> HenzePenroseOf(const Shape& graph, const Shape& other,
                                      const Context& context);

// The Renyi entropy of the GraphPoints, where those that coincide count once.
absl::StatusOr<double> EmbeddingEntropy(const Graph& graph,
                                        const GraphInformationOptions& options,
                                        Context& context);

}  // namespace graphinfo
