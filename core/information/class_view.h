#pragma once

#include <cstdint>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/labels.h"
#include "core/information/posterior.h"

namespace graphinfo {

struct ClassModel {
  Posterior posterior;
  // The points as a vote of neighbours tells their classes best: as normal
  // scores if that helps, and with the columns that only add noise shrunk. Both
  // maps are invertible, so they change no divergence and no Bayes error.
  // Without rows if the points are best as they are.
  Matrix<double> view;
};

// The better GaussianPosterior of x and of the view's telling columns. Ties in
// x must have been broken without regard to the labels.
absl::StatusOr<ClassModel> FitClasses(const Points& x, const Labels& labels,
                                      uint64_t seed, const Context& context);

}  // namespace graphinfo
