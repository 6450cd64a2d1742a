#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/labels.h"
#include "core/information/sampling_error.h"

// How far apart classes are, from the number R of edges of the minimum
// spanning tree of all N points that join different classes. On tied data R is
// an average over ways to break the ties.

namespace graphinfo {

enum class SeparabilityEstimator {
  // Columns are divided by their spreads, copied rows count once, and a
  // fitted classifier takes the bias out of R.
  kAuto,
  // The textbook estimate, on the data as given.
  kMst,
  // For BayesError: ball_ensemble.h, beside the bounds of kMst.
  kEnsemble,
};

struct SeparabilityOptions {
  SeparabilityEstimator estimator = SeparabilityEstimator::kAuto;
  bool interval = true;
  uint64_t seed = 0;
};

struct DivergenceEstimate {
  double value;      // In [0, 1].
  double raw_value;  // Before clipping.
  double cross_edges;
  std::optional<Interval> interval = {};
  // raw_value less its mean on the interval's subsamples.
  std::optional<double> drift = {};
  // The fitted classifier's chances of x and of y, for each row of the pool, in
  // no order. Without rows if there is none.
  Matrix<double> chances = {};
};

// The Henze-Penrose divergence 1 - integral f g / (p f + q g), where p and q
// are the samples' shares of the rows: 1 - R N / (2 m n).
absl::StatusOr<DivergenceEstimate> HenzePenrose(
    const Points& x, const Points& y, const SeparabilityOptions& options,
    Context& context);

inline constexpr size_t kMaxTabledClasses = 200;

struct BayesErrorEstimate {
  // The held-out error of `classifier`; for kMst, the middle of the bounds.
  double value;
  double lower;
  double upper;
  double cross_edges = 0;
  std::optional<Interval> interval = {};
  std::string classifier = {};
  // R / N less its mean on subsamples.
  std::optional<double> drift = {};
  // The edges between each two classes, and within each. Without rows beyond
  // kMaxTabledClasses.
  Matrix<double> class_edges = {};
};

// With K classes and s = R / N (Berisha et al.; Sekeh, Oselio and Hero):
//
//   (K - 1) / K * (1 - sqrt(1 - s K / (K - 1)))  <=  Bayes error  <=  s
//
// They hold as N grows and stay up to a factor of 2 apart. kAuto widens
// them by the sampling error of s.
absl::StatusOr<BayesErrorEstimate> BayesError(
    const Points& x, const Labels& labels, const SeparabilityOptions& options,
    Context& context);

// The Bayes error between each two classes on their own.
absl::StatusOr<Matrix<double>> PairwiseBayesError(
    const Points& x, const Labels& labels, const SeparabilityOptions& options,
    const Context& context);

}  // namespace graphinfo
