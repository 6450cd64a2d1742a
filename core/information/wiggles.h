#pragma once

#include <cstddef>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/paired_sample.h"

namespace graphinfo {

// Where one of two columns swings many times along the other, as a daily cycle
// does along a timestamp, a square around k rows spans whole swings and sees
// nothing. Then this shrinks the swinging column, which makes the squares tall
// and narrow. Or, if the neighbours then see more, it replaces the other column
// by the swing that is predicted there, which lays all the swings on one line.
// Neither adds information. `scores` are the sample's.
//
// It takes a dependence far beyond chance to do so, so a test keeps its level.
absl::Status NarrowToWiggles(const PairedSample& sample, Matrix<double>& scores,
                             size_t k, const Context& context);

}  // namespace graphinfo
