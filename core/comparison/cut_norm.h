#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "core/base/matrix.h"
#include "core/graph/graph.h"
#include "core/linalg/sparse.h"

namespace graphinfo {

// The true value lies from `lower` to `upper`.
struct Bracket {
  bool exact() const { return upper - lower <= 1e-12 * upper; }

  double lower = 0;
  double upper = 0;
};

// Up to this many rows that are not all 0, every set of them is tried.
inline constexpr size_t kExactCutRows = 24;

// The largest modulus of a sum over some rows and some columns of a square
// matrix. Past kExactCutRows, `lower` is the best that alternating between rows
// and columns finds.
absl::StatusOr<Bracket> CutNorm(const SparseMatrix<double>& matrix,
                                uint64_t seed, const Context& context);

// The same, exactly, for a few rows. May stop once it passes `enough`.
double SmallCutNorm(const Matrix<double>& matrix, double enough = INFINITY);

// Of the difference between two adjacency matrices, over n^2. Nodes are matched
// by id, and one that a graph lacks has no edges there.
absl::StatusOr<Bracket> CutNorm(const Graph& graph, const Graph& other,
                                uint64_t seed, Context& context);

}  // namespace graphinfo
