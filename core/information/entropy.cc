#include "core/information/entropy.h"

#include <cmath>
#include <limits>
#include <optional>
#include <string>

#include "core/base/checks.h"
#include "core/base/random.h"
#include "core/information/ball_entropy.h"
#include "core/information/ties.h"
#include "core/linalg/whitening.h"

namespace graphinfo {
namespace {

double NoDensity(const Points& x, size_t column, const char* cause,
                 Context& context) {
  context.Warn("no_density",
               absl::StrCat(x.name(), ": ", ColumnName(x, column), " ", cause,
                            ", so the data has no density and its entropy is "
                            "the least possible; leave the column out"));
  return -std::numeric_limits<double>::infinity();
}

std::optional<size_t> ConstantColumn(const Points& x) {
  for (size_t j = 0; j < x.dimensions(); ++j) {
    size_t i = 1;
    while (i < x.size() && x(i, j) == x(0, j)) ++i;
    if (i == x.size()) return j;
  }
  return std::nullopt;
}

// The sample as it was before rounding: each tied value is spread over its
// cell, and each copied row counts once.
absl::StatusOr<Matrix<double>> Unrounded(const Points& x, const Ties& ties,
                                         bool copies, uint64_t seed,
                                         Context& context) {
  Matrix<double> points(copies ? ties.groups() : x.size(), x.dimensions());
  const size_t grain = Context::kLightGrain;
  size_t rounded = 0;
  for (size_t j = 0; j < x.dimensions(); ++j) {
    const Levels& levels = ties.columns[j];
    const bool tied = levels.size() < points.rows();
    const std::vector<double> steps =
        tied ? levels.Steps() : std::vector<double>();
    const double centre =
        levels.Median();  // An offset would swallow the noise.
    rounded += tied ? 1 : 0;
    RETURN_IF_ERROR(context.ParallelFor(
        points.rows(), grain, [&](size_t begin, size_t end) {
          RandomStream random(seed, "dither", Digest(j, begin));
          for (size_t i = begin; i < end; ++i) {
            const uint32_t level =
                levels.of_row[ties.order[copies ? ties.starts[i] : i]];
            points(i, j) = levels.values[level] - centre +
                           (tied ? steps[level] * (random.Uniform() - 0.5) : 0);
          }
        }));
  }
  if (copies) {
    context.Warn("copied_rows",
                 absl::StrCat(x.name(), ": ", x.size() - ties.groups(),
                              " rows are copies of others and were left out"));
  }
  if (rounded > 0) {
    context.Warn(
        "rounded",
        absl::StrCat(x.name(), ": values repeat in ", rounded, " of ",
                     x.dimensions(),
                     " columns; each was spread over its rounding step"));
  }
  return points;
}

absl::StatusOr<double> AutoEntropy(const Points& x, double alpha,
                                   const EntropyOptions& options,
                                   Context& context) {
  ASSIGN_OR_RETURN(const Ties ties, FindTies(x, context));
  ASSIGN_OR_RETURN(const bool copies, RepeatsAreCopies(ties, context));
  if (const size_t rows = copies ? ties.groups() : x.size();
      rows <= x.dimensions()) {
    return Invalid(x.name(), ": has ", rows, copies ? " distinct" : "",
                   " rows and ", x.dimensions(),
                   " columns; entropy needs more rows than columns");
  }
  ASSIGN_OR_RETURN(Whitened white, Whiten(x, context));
  if (!white.dependent_column) {
    ASSIGN_OR_RETURN(const Matrix<double> points,
                     Unrounded(x, ties, copies, options.seed, context));
    ASSIGN_OR_RETURN(white, Whiten(points, context));
  }
  if (white.dependent_column) {
    return NoDensity(x, *white.dependent_column,
                     "is a linear function of the columns before it", context);
  }
  ASSIGN_OR_RETURN(
      const double entropy,
      KthNeighborEntropy(white.points, alpha, options.neighbors, context));
  return entropy + white.log_volume;
}

absl::StatusOr<double> Estimate(const Points& x, double alpha,
                                const EntropyOptions& options,
                                Context& context) {
  switch (options.estimator) {
    case EntropyEstimator::kKnn:
      return KthNeighborEntropy(x, alpha, options.neighbors, context);
    case EntropyEstimator::kKnnGraph:
      return NeighborGraphEntropy(x, alpha, options.neighbors, context);
    case EntropyEstimator::kMst:
      return TreeEntropy(x, alpha, context);
    case EntropyEstimator::kAuto:
      break;
  }
  return AutoEntropy(x, alpha, options, context);
}

absl::StatusOr<double> RenyiEntropy(const Points& x, double alpha,
                                    const EntropyOptions& options,
                                    Context& context) {
  if (const auto column = ConstantColumn(x))
    return NoDensity(x, *column, "is constant", context);
  ASSIGN_OR_RETURN(const double entropy, Estimate(x, alpha, options, context));
  if (std::isfinite(entropy) || options.estimator == EntropyEstimator::kAuto)
    return entropy;
  return Invalid(
      x.name(),
      ": repeated rows put neighbours at distance 0, where this estimator is "
      "undefined; the estimator \"auto\" allows for rounding and copies");
}

}  // namespace

absl::StatusOr<double> Entropy(const Points& x, const EntropyOptions& options,
                               Context& context) {
  const double alpha =
      options.kind == EntropyKind::kShannon ? 1 : options.alpha;
  RETURN_IF_ERROR(CheckPoints(x, 2, context).status());
  if (options.estimator != EntropyEstimator::kMst) {
    RETURN_IF_ERROR(CheckNeighborCount(x, options.neighbors.k));
  } else if (options.neighbors.norm != Norm::kEuclidean) {
    return Invalid("norm: the mst estimator needs the Euclidean norm");
  }
  ASSIGN_OR_RETURN(const double renyi,
                   RenyiEntropy(x, alpha, options, context));
  if (options.kind != EntropyKind::kTsallis || alpha == 1) return renyi;
  return std::expm1((1 - alpha) * renyi) / (1 - alpha);
}

}  // namespace graphinfo
