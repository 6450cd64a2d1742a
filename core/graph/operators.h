#pragma once

#include <vector>

#include "core/graph/graph.h"
#include "core/linalg/sparse.h"

namespace graphinfo {

// Row i holds the edges that leave node i, and D the sums of the rows of A. In
// a directed graph the D on the right of a normalised operator holds the sums
// of the columns. A node without edges has a row of zeros, but keeps its value
// under kGcn and kRandomWalk.
enum class Operator {
  kNormalizedLaplacian,  // D^-1/2 (D - A) D^-1/2
  kLaplacian,            // D - A
  kAdjacency,            // A, which alone may have negative weights.
  kNormalizedAdjacency,  // D^-1/2 A D^-1/2
  kGcn,                  // The same, after adding a loop where there is none.
  kRandomWalk,           // D^-1 A
};

constexpr bool IsLaplacian(Operator kind) {
  return kind == Operator::kLaplacian || kind == Operator::kNormalizedLaplacian;
}

// scale (operator) + shift I. T is float or double.
template <typename T>
absl::StatusOr<SparseMatrix<T>> MakeOperator(const Graph& graph, Operator kind,
                                             const Context& context,
                                             double scale = 1,
                                             double shift = 0);

// The D of that operator.
std::vector<double> DegreesOf(const Graph& graph, Operator kind);

}  // namespace graphinfo
