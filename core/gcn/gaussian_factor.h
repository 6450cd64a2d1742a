#pragma once

#include <cstddef>
#include <optional>

#include "core/base/matrix.h"

namespace graphinfo {

// F with F F' = exp(-|x_i - x_j|^2 / (2 width^2)), to about 10 `negligible`,
// and a row for each point. The kernel is a product over the axes, and along
// each it has a low rank. Nothing if F would have over `most` columns.
std::optional<Matrix<double>> GaussianFactor(const Points& x, double width,
                                             double negligible, size_t most);

}  // namespace graphinfo
