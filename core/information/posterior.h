#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/labels.h"

// Classifiers, each judged on rows that it was not fitted to. Columns should
// have spreads near 1.

namespace graphinfo {

// Both scores can only overstate their best possible value, but for noise.
struct Performance {
  std::string name;
  // The mean squared distance from the class chances to the true class. At
  // best, the mean of 1 - sum P(class | x)^2.
  double brier = 0;
  // At best, the Bayes error.
  double error = 0;
  size_t rows = 0;  // That the scores are means over.
};

double BrierOf(std::span<const double> chances, uint32_t label);

struct Posterior {
  Performance performance;
  // For each row and class. Without rows where no model beats the class shares.
  Matrix<double> chances;
};

// The best, by Brier score, of models that give each class a Gaussian or a
// mixture of them.
absl::StatusOr<Posterior> GaussianPosterior(const Points& x,
                                            const Labels& labels, uint64_t seed,
                                            const Context& context);

// The best vote among each row's 1, 3, 7, ... nearest others, up to `voters`.
absl::StatusOr<Performance> NeighborVote(const Points& x, const Labels& labels,
                                         size_t voters, uint64_t seed,
                                         const Context& context);

}  // namespace graphinfo
