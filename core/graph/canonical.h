#pragma once

#include <cstdint>
#include <vector>

#include "core/base/status.h"
#include "core/linalg/sparse.h"

namespace graphinfo {

// An order of the rows of a symmetric matrix, by their sums and then by colour
// refinement, under which relabelled copies are the same matrix. That can fail
// only where refinement cannot tell unlike rows apart, or where very many are
// alike, as the work is bounded.
absl::StatusOr<std::vector<uint32_t>> CanonicalOrder(
    const SparseMatrix<double>& matrix, const Context& context);

}  // namespace graphinfo
