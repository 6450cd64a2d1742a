#pragma once

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/labels.h"

namespace graphinfo {

// Noshad, Xu and Hero's estimate of the Bayes error. With N_c the other points
// of class c in a ball round a point of class c, the chance of being right is
//
//   mean of max(0, 1 - max over l < c of N_l / N_c).
//
// Three radii, from 1 to 1.5 times the mean distance to the 9th neighbour, are
// combined with Chebyshev weights. The result depends on the order of the
// classes and may be negative.
absl::StatusOr<double> EnsembleBayesError(const Points& x, const Labels& labels,
                                          const Context& context);

}  // namespace graphinfo
