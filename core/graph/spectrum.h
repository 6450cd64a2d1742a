#pragma once

#include <cstddef>
#include <vector>

#include "core/base/matrix.h"
#include "core/graph/operators.h"

// Spectra of the Laplacians of an undirected graph.

namespace graphinfo {

inline constexpr size_t kMostDenseNodes = 10'000;

// Refuses more than `most` nodes, for a step that needs an n by n matrix.
absl::Status CheckDenseSize(const Graph& graph, size_t most, const char* step);

// All the eigenvalues, in ascending order. Takes time n^3.
absl::StatusOr<std::vector<double>> Spectrum(const Graph& graph, Operator kind,
                                             const Context& context);

// A unit eigenvector of the eigenvalue 0.
std::vector<double> NullVector(const Graph& graph, Operator kind);

// The eigenpairs of the normalised Laplacian that follow its zeros, of which
// each component has one.
struct LowModes {
  std::vector<double> values;  // In ascending order.
  // One in each column, of length 1, and 0 outside one component.
  Matrix<double> vectors;
  std::vector<double> volumes;  // The sum of that component's degrees.
};

// Fewer than `count`, if the graph has no more.
absl::StatusOr<LowModes> FindLowModes(const Graph& graph, size_t count,
                                      const Context& context);

}  // namespace graphinfo
