#pragma once

#include <cstdint>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/labels.h"
#include "core/information/performance.h"

namespace graphinfo {

struct Posterior {
  Performance performance;
  // For each row and class. Without rows where no model beats the class shares.
  Matrix<double> chances;
};

// The best, by Brier score, of models that give each class a Gaussian or a
// mixture of them. Columns should have spreads near 1.
absl::StatusOr<Posterior> GaussianPosterior(const Points& x,
                                            const Labels& labels, uint64_t seed,
                                            const Context& context);

}  // namespace graphinfo
