#pragma once

#include <cstdint>
#include <vector>

#include "core/base/matrix.h"
#include "core/comparison/node_union.h"

// The distances that need no alignment, and what each keeps of one graph.

namespace graphinfo {

// What a heat trace is divided by: that of this graph on as many nodes.
enum class HeatScale { kNone, kEmpty, kComplete };

// NetLSD's signature (Tsitsulin and others): tr exp(-t L) of the normalised
// Laplacian, at 256 times from 0.01 to 100. Past kMostExact nodes it is found
// by quadrature.
struct HeatTrace {
  static constexpr size_t kMostExact = 3'000;

  static absl::StatusOr<HeatTrace> Of(const Graph& graph, HeatScale scale,
                                      uint64_t seed, const Context& context);

  std::vector<double> values;
  double error = 0;  // The root mean square length of what chance adds.
};

// The shorter has zeros put in front, as for nodes without edges.
double EuclideanDistance(std::span<const double> a, std::span<const double> b);

// The share of the nodes with each number of edges.
std::vector<double> DegreeShares(const Graph& graph);
// In bits, from 0 to 1.
double JensenShannon(std::span<const double> p, std::span<const double> q);

// The share of the pairs of nodes that have an edge in one graph only. A node
// is paired with itself if either graph has a loop.
double HammingDistance(const Graph& graph, const Graph& other,
                       const NodeUnion& nodes);

// exp(-beta L), which over its trace is a density matrix (De Domenico and
// Biamonte).
struct GibbsState {
  static constexpr size_t kMostNodes = 5'000;

  static absl::StatusOr<GibbsState> Of(const Graph& graph, double beta,
                                       const Context& context);

  Matrix<double> matrix;
  std::vector<double> eigenvalues;
};

// The root of the Jensen-Shannon divergence, in bits, of the density matrices.
absl::StatusOr<double> QuantumJensenShannon(const GibbsState& graph,
                                            const GibbsState& other,
                                            const NodeUnion& nodes);

}  // namespace graphinfo
