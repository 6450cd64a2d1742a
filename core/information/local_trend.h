#pragma once

#include <span>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// Predicts each of the `values` from the others, by a parabola through those
// nearest in order, weighted as by Epanechnikov. The window is the one that
// predicts best. The `places` ascend, and there are over 50. Returns a column.
absl::StatusOr<Matrix<double>> LocalTrend(std::span<const double> places,
                                          std::span<const double> values,
                                          const Context& context);

}  // namespace graphinfo
