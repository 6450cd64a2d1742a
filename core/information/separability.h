#pragma once

#include <cstdint>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/pooled_sample.h"

// How far apart classes are, from the number R of edges of the minimum
// spanning tree of all N points that join different classes. On tied data R is
// an average over ways to break the ties.

namespace graphinfo {

enum class SeparabilityEstimator {
  // Columns are divided by their spreads, and copied rows count once.
  kAuto,
  // The textbook estimate, on the data as given.
  kMst,
};

struct SeparabilityOptions {
  SeparabilityEstimator estimator = SeparabilityEstimator::kAuto;
  uint64_t seed = 0;
};

struct DivergenceEstimate {
  double value;      // In [0, 1].
  double raw_value;  // Unbiased for equal laws, so at times negative.
  double cross_edges;
};

// The Henze-Penrose divergence 1 - integral f g / (p f + q g), where p and q
// are the samples' shares of the rows: 1 - R N / (2 m n).
absl::StatusOr<DivergenceEstimate> HenzePenrose(
    const Points& x, const Points& y, const SeparabilityOptions& options,
    Context& context);

struct BayesErrorBounds {
  double value;  // The middle of the bounds.
  double lower;
  double upper;
  double cross_edges;
};

// With K classes and s = R / N (Berisha et al.; Sekeh, Oselio and Hero):
//
//   (K - 1) / K * (1 - sqrt(1 - s K / (K - 1)))  <=  Bayes error  <=  s
//
// They hold as N grows and stay up to a factor of 2 apart: they are not a
// confidence interval.
absl::StatusOr<BayesErrorBounds> BayesError(const Points& x,
                                            const Labels& labels,
                                            const SeparabilityOptions& options,
                                            Context& context);

}  // namespace graphinfo
