#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/graph/operators.h"

// A Laplacian over its trace is a density matrix rho. `kind` is one of the two
// Laplacians, and the graph is undirected, with an edge and without loops.

namespace graphinfo {

struct VonNeumannOptions {
  static constexpr size_t kMostExactUnasked = 1'500;

  // From the whole spectrum, in time n^3. If not set, when the graph is small.
  std::optional<bool> exact = {};
  uint64_t seed = 0;
};

struct VonNeumann {
  double value = 0;
  // Half the width of a 95% interval, which is about 0.3% of log n - value.
  double margin = 0;
  bool exact = false;
};

// -tr rho log rho, in nats (Passerini and Severini).
absl::StatusOr<VonNeumann> VonNeumannEntropy(const Graph& graph, Operator kind,
                                             const VonNeumannOptions& options,
                                             const Context& context);

// 1 - tr rho^2, from the degrees (Han and others). It is below 1, so it is not
// near the entropy, though it often ranks graphs alike.
absl::StatusOr<double> QuadraticEntropy(const Graph& graph, Operator kind,
                                        const Context& context);

}  // namespace graphinfo
