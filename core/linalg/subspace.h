#pragma once

#include <cstddef>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/linalg/sparse.h"

namespace graphinfo {

// y = A x, for a symmetric A and a table x of `width` columns.
using BlockMap =
    absl::FunctionRef<absl::Status(const double* x, size_t width, double* y)>;

// In descending order of modulus.
struct LeadingPairs {
  std::vector<double> values;
  Matrix<double> vectors;  // One in each column.
};

// These iterate on a block under Chebyshev filters (Zhou and Saad), which
// unlike a single Krylov sequence finds every copy of a repeated eigenvalue.

// Those that stand out from the rest are good to a few digits, and the others
// are rough.
absl::StatusOr<LeadingPairs> RoughEigenpairs(BlockMap map, size_t size,
                                             size_t count,
                                             const Context& context);

// All whose modulus is at least `threshold`, to about five digits. Refuses more
// than `most`.
absl::StatusOr<LeadingPairs> EigenpairsBeyond(BlockMap map, size_t size,
                                              double threshold, size_t most,
                                              const Context& context);

// Of a semidefinite matrix whose largest eigenvalue is `top`. Each is resolved
// to about seven digits of its distance from the top, however they crowd there.
absl::StatusOr<LeadingPairs> LargestEigenpairs(const SparseMatrix<double>& a,
                                               size_t count, double top,
                                               const Context& context);

}  // namespace graphinfo
