#pragma once

#include <cstddef>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// Where one of two columns swings many times along the other, as a daily cycle
// does along a timestamp, a square around k rows spans whole swings and sees
// nothing. Then this shrinks the swinging column, which makes the squares tall
// and narrow. Rows are in random order, and spreads near 1.
//
// It takes a dependence far beyond chance to do so, so a test keeps its level.
absl::Status NarrowToWiggles(Matrix<double>& scores, size_t k,
                             const Context& context);

}  // namespace graphinfo
