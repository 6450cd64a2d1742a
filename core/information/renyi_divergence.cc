#include "core/information/renyi_divergence.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/checks.h"
#include "core/base/columns.h"
#include "core/base/order.h"
#include "core/information/ball_divergence.h"
#include "core/information/count_divergence.h"
#include "core/information/pair_reference.h"
#include "core/information/pooled_sample.h"
#include "core/information/significance.h"
#include "core/information/supports.h"
#include "core/information/unround.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

using Estimator = PairReference::Estimator;

// The neighbours' estimate, and its spread over subsamples of both samples.
absl::StatusOr<std::optional<Subsampled>> Measure(
    const Points& x, const Points& y, Estimator estimator,
    const RenyiDivergenceOptions& options, RenyiDivergenceEstimate& estimate,
    const Context& context) {
  ASSIGN_OR_RETURN(estimate.raw_value, estimator(x, y));
  if (!options.interval) return std::nullopt;
  const auto statistic = [&](std::span<const uint32_t> rows) {
    std::vector<uint32_t> of_x;
    std::vector<uint32_t> of_y;
    for (const uint32_t row : rows) {
      (row < x.size() ? of_x : of_y)
          .push_back(row < x.size() ? row : row - x.size());
    }
    return estimator(Gather(x, of_x), Gather(y, of_y));
  };
  ASSIGN_OR_RETURN(const std::optional<Subsampled> spread,
                   Subsample({.rows = x.size() + y.size(),
                              .columns = x.dimensions(),
                              .seed = options.seed,
                              .rarest = std::min(x.size(), y.size())},
                             statistic, context));
  if (spread) estimate.drift = estimate.raw_value - spread->mean;
  return spread;
}

RenyiDivergenceEstimate Finish(RenyiDivergenceEstimate estimate,
                               const std::optional<Subsampled>& spread,
                               const RenyiDivergenceOptions& options,
                               Context& context) {
  estimate.value = std::max(estimate.raw_value, 0.0);
  if (options.interval)
    estimate.interval =
        IntervalAround(estimate.value, spread, context, {0, kInfinity});
  return estimate;
}

RenyiDivergenceEstimate Exactly(double value,
                                const RenyiDivergenceOptions& options) {
  return {
      value, value,
      options.interval ? std::optional(Interval{value, value}) : std::nullopt};
}

absl::StatusOr<RenyiDivergenceEstimate> AsGiven(
    const Points& x, const Points& y, const RenyiDivergenceOptions& options,
    Context& context) {
  const auto estimator = [&](const Points& f, const Points& g) {
    return NeighborDivergence(f, g, {options.alpha, options.k, options.k},
                              context);
  };
  ASSIGN_OR_RETURN(const Matrix<double> first, InHashedOrder(x, context));
  ASSIGN_OR_RETURN(const Matrix<double> second, InHashedOrder(y, context));
  RenyiDivergenceEstimate estimate;
  ASSIGN_OR_RETURN(const auto spread, Measure(first, second, estimator, options,
                                              estimate, context));
  if (!std::isfinite(estimate.raw_value)) {
    return Invalid(
        x.name(),
        ": repeated rows put neighbours at distance 0, where this estimator is "
        "undefined; the estimator \"auto\" allows for rounding and copies");
  }
  return Finish(estimate, spread, options, context);
}

// Nothing unless the samples are discrete, and their counts are enough.
absl::StatusOr<std::optional<RenyiDivergenceEstimate>> FromCounts(
    const PooledSample& sample, const RenyiDivergenceOptions& options,
    Context& context) {
  if (20 * sample.groups() > sample.size() || options.alpha >= 2)
    return std::nullopt;
  const std::vector<uint32_t> labels = sample.DrawLabels();
  std::vector<double> cells[2];
  for (size_t v = 0; v < sample.size(); ++v)
    cells[labels[v]].push_back(sample.group(v));
  const Points x(cells[0].data(), cells[0].size(), 1);
  const Points y(cells[1].data(), cells[1].size(), 1);
  if (!CoversCells(x, y, sample.groups(), context)) return std::nullopt;
  const auto estimator = [&](const Points& f, const Points& g) {
    return CountDivergence(f, g, sample.groups(), options.alpha, context);
  };
  RenyiDivergenceEstimate estimate{.bias_correction = 0,
                                   .reference = "counts of equal rows"};
  ASSIGN_OR_RETURN(const auto spread,
                   Measure(x, y, estimator, options, estimate, context));
  return Finish(estimate, spread, options, context);
}

absl::StatusOr<PairReference> ReferenceOf(const PooledSample& sample,
                                          std::span<const size_t> columns,
                                          uint64_t seed, Context& context) {
  ASSIGN_OR_RETURN(std::vector<uint32_t> rows,
                   RandomOrder(sample.size(), {seed, "row order"}, context));
  const Labels labels = Labels{sample.DrawLabels(), 2}.Rows(rows);
  for (uint32_t& row : rows) row = sample.row(row);
  ASSIGN_OR_RETURN(Matrix<double> pooled,
                   Dithered(sample.columns(), rows, seed, context));
  ASSIGN_OR_RETURN(pooled, SelectColumns(pooled, columns, context));
  return PairReference::Fit(pooled, labels, seed, context);
}

// The models' own divergence is the less noisy, so it stands unless the
// neighbours clearly differ.
void Correct(const PairReference::Calibration& calibration, size_t n, size_t m,
             RenyiDivergenceEstimate& estimate,
             std::optional<Subsampled>& spread) {
  double value = estimate.raw_value + calibration.correction;
  double trust = 1;
  if (const auto& model = calibration.model) {
    const double noise =
        std::sqrt(0.5 / static_cast<double>(n) + 0.5 / static_cast<double>(m)) *
        (1 + 2 * std::clamp(*model, 0.0, 2.0));
    trust = Trust(value - *model, noise);
    value = std::lerp(*model, value, trust);
  }
  estimate.bias_correction = value - std::exchange(estimate.raw_value, value);
  if (!spread) return;
  const double neighbors =
      std::max(spread->variance,
               calibration.model_variance + spread->variance / 2) +
      calibration.simulation_variance;
  spread->variance =
      std::lerp(calibration.model_variance, neighbors, std::max(trust, 0.35));
}

absl::StatusOr<RenyiDivergenceEstimate> Calibrated(
    const Points& x, const Points& y, const RenyiDivergenceOptions& options,
    Context& context) {
  ASSIGN_OR_RETURN(const TwoSamples both, Stack(x, y, context));
  ASSIGN_OR_RETURN(
      const PooledSample sample,
      PooledSample::Make(
          both.points, both.labels,
          {.drop_copies = true, .seed = options.seed, .round_alike = true},
          context));
  if (sample.classes_coincide()) return Exactly(0, options);
  ASSIGN_OR_RETURN(
      const Supports supports,
      CompareSupports(x, y, both.points, sample, options.alpha >= 1, context));
  if (!supports.mismatch.empty()) {
    context.Warn("disjoint", absl::StrCat(supports.mismatch,
                                          ", so the divergence is infinite"));
    return Exactly(kInfinity, options);
  }
  ASSIGN_OR_RETURN(const auto counted, FromCounts(sample, options, context));
  if (counted) return *counted;
  ASSIGN_OR_RETURN(
      const PairReference reference,
      ReferenceOf(sample, supports.columns, options.seed, context));
  const Points f(reference.sample(0).row(0), reference.sample(0).size(),
                 supports.columns.size(), "x, without its copies,");
  const Points g(reference.sample(1).row(0), reference.sample(1).size(),
                 supports.columns.size(), "y, without its copies,");

  // Nearer neighbours have less bias, but need k > 2 |s| for a variance.
  const int least_k = std::min(
      options.k, static_cast<int>(2 * std::abs(1 - options.alpha)) + 1);
  const auto estimator = [&](const Points& first, const Points& second) {
    return NeighborDivergence(
        first, second, {options.alpha, least_k, options.k, true}, context);
  };
  RenyiDivergenceEstimate estimate{.bias_correction = 0,
                                   .reference = reference.Describe()};
  ASSIGN_OR_RETURN(std::optional<Subsampled> spread,
                   Measure(f, g, estimator, options, estimate, context));
  if (!std::isfinite(estimate.raw_value)) return TooFlat();
  ASSIGN_OR_RETURN(const auto calibration,
                   reference.Calibrate(estimator, options.alpha, context));
  if (calibration) Correct(*calibration, f.size(), g.size(), estimate, spread);
  if (estimate.raw_value > std::log(g.size())) {
    context.Warn("little_overlap",
                 "x lies mostly where y has no rows, so the value is an "
                 "extrapolation and the truth may be infinite; the kind "
                 "henze_penrose stays within 0 to 1");
  }
  return Finish(estimate, spread, options, context);
}

}  // namespace

absl::StatusOr<RenyiDivergenceEstimate> RenyiDivergence(
    const Points& x, const Points& y, const RenyiDivergenceOptions& options,
    Context& context) {
  RETURN_IF_ERROR(CheckPoints(x, 2, context).status());
  RETURN_IF_ERROR(CheckPoints(y, 2, context).status());
  RETURN_IF_ERROR(CheckSameColumns(x, y));
  RETURN_IF_ERROR(CheckNeighborCount(x, options.k));
  RETURN_IF_ERROR(CheckNeighborCount(y, options.k));
  if (!(options.alpha > 0 && options.alpha < options.k + 1))
    return Invalid("alpha: is ", options.alpha,
                   "; it must be above 0 and below k + 1 = ", options.k + 1);
  return ExplainFlatness(x, options.calibrate
                                ? Calibrated(x, y, options, context)
                                : AsGiven(x, y, options, context));
}

}  // namespace graphinfo
