#pragma once

#include <cstdint>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

// Orders of the nodes of a dense symmetric matrix under which like matrices
// look alike.

namespace graphinfo {

using Order = std::vector<uint32_t>;

// Its CanonicalOrder.
absl::StatusOr<Order> RefinedOrder(const Matrix<double>& matrix,
                                   const Context& context);

// With the nodes of a community together.
absl::StatusOr<Order> SpectralOrder(const Matrix<double>& matrix,
                                    const Context& context);

// Swaps nodes of `order` while that brings the reordered `matrix` nearer to
// `target`, in squares. Each round takes time n^3.
absl::Status SwapToward(const Matrix<double>& target,
                        const Matrix<double>& matrix, Order& order,
                        const Context& context);

}  // namespace graphinfo
