#pragma once

#include <cstddef>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// ball_divergence.h for discrete laws, where a point's neighbours are its
// equals. x and y are one column of cells, numbered below `cells`. Needs
// alpha < 2, and is nearly unbiased if y has a few rows in each cell of x.
absl::StatusOr<double> CountDivergence(const Points& x, const Points& y,
                                       size_t cells, double alpha,
                                       const Context& context);

// Whether it has, in all but the rarest.
bool CoversCells(const Points& x, const Points& y, size_t cells,
                 const Context& context);

}  // namespace graphinfo
