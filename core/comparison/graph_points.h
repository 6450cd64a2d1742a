#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/graph/graph.h"

// What the measures of information between graphs share.

namespace graphinfo {

enum class CopulaReference {
  // The entropy of the pairs' copula, against that with the pairing shuffled.
  kIndependent,
  // H(x) + H(y) - H(x, y), each of an empirical copula. An embedding lies near
  // a
  // surface, which takes this well below 0 for independent graphs.
  kEmpirical,
};

struct GraphInformationOptions {
  static constexpr int kMostDimensions = 64;

  absl::Status Check() const;
  // The k for so many points.
  int NeighborsFor(size_t points) const;

  // No more are used than a graph has. If not set, each measure has its own.
  std::optional<int> dimensions = {};
  CopulaReference reference = CopulaReference::kIndependent;
  double alpha = 0.9;
  int k = 4;
  int permutations = 199;
  uint64_t seed = 0;
};

// A commute-time embedding, centred, with radius 1 in its first four axes.
// Nodes with the same neighbours coincide, and distances of 0 would inflate an
// entropy without bound, so each point is moved by about 1e-6.
struct GraphPoints {
  // The nodes are taken in `order`, which settles what the graph leaves open.
  static absl::StatusOr<GraphPoints> Of(const Graph& graph,
                                        std::span<const uint32_t> order,
                                        std::optional<int> dimensions,
                                        uint64_t seed, const Context& context);

  Matrix<double> points;  // In that order. No columns, without edges.
  bool arbitrary = false;
};

// The copula Renyi information between the rows of two tables, in nats.
absl::StatusOr<double> PairInformation(const Points& x, const Points& y,
                                       const GraphInformationOptions& options,
                                       const Context& context);

// Over the pairs of matched nodes, between having an edge in one graph and in
// the other.
struct EdgeInformation {
  static constexpr uint32_t kUnmatched = ~uint32_t{0};

  // `partners` has the node of `other` for each of `graph`.
  EdgeInformation(const Graph& graph, const Graph& other,
                  std::span<const uint32_t> partners);

  double value = 0;  // In nats a pair.
  // Over the geometric mean of the two entropies; 0 if the edges avoid each
  // other.
  double scaled = 0;
};

}  // namespace graphinfo
