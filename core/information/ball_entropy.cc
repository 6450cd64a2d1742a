#include "core/information/ball_entropy.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/checks.h"
#include "core/base/power_mean.h"
#include "core/base/special.h"
#include "core/information/mst_constant.h"
#include "core/spatial/spanning_tree.h"

namespace graphinfo {
namespace {

double LogUnitBall(Norm norm, double d) {
  if (norm == Norm::kMax) return d * std::numbers::ln2;
  return d / 2 * std::log(std::numbers::pi) - LogGamma(d / 2 + 1);
}

// The LogPowerMean of the volumes of balls with the given radii.
absl::StatusOr<double> LogVolume(const Points& x, Norm norm, double s,
                                 size_t count,
                                 absl::FunctionRef<double(size_t)> radius,
                                 const Context& context) {
  const auto d = static_cast<double>(x.dimensions());
  ASSIGN_OR_RETURN(
      const double log_power,
      LogPowerMean(
          count, s, [&](size_t i) { return d * std::log(radius(i)); },
          context));
  return log_power + LogUnitBall(norm, d);
}

absl::Status CheckAlpha(double alpha, bool allowed, const std::string& rule) {
  if (alpha > 0 && allowed) return absl::OkStatus();
  return Invalid("alpha: is ", alpha, "; it must be above 0 and ", rule);
}

absl::StatusOr<Neighbors> NeighborsFor(const Points& x, double alpha,
                                       const NeighborOptions& options,
                                       const Context& context) {
  RETURN_IF_ERROR(CheckNeighborCount(x, options.k));
  RETURN_IF_ERROR(CheckAlpha(alpha, alpha < options.k + 1,
                             absl::StrCat("below k + 1 = ", options.k + 1)));
  return NearestNeighbors(x, options, context);
}

// The k-th neighbour estimate, but for the logarithm of n.
absl::StatusOr<double> KthTerm(const Points& x, const Neighbors& near, double s,
                               const NeighborOptions& options,
                               const Context& context) {
  const auto radius = [&](size_t i) {
    return near.distances(i, options.k - 1);
  };
  ASSIGN_OR_RETURN(const double log_volume,
                   LogVolume(x, options.norm, s, x.size(), radius, context));
  return log_volume - LogGammaSlope(options.k, s);
}

}  // namespace

absl::StatusOr<double> KthNeighborEntropy(const Points& x, double alpha,
                                          const NeighborOptions& options,
                                          const Context& context) {
  ASSIGN_OR_RETURN(const Neighbors near,
                   NeighborsFor(x, alpha, options, context));
  ASSIGN_OR_RETURN(const double term,
                   KthTerm(x, near, 1 - alpha, options, context));
  const auto n = static_cast<double>(x.size());
  return term + (alpha == 1 ? Digamma(n) : std::log(n - 1));
}

absl::StatusOr<double> KthNeighborGap(const Points& x, double alpha,
                                      const NeighborOptions& options,
                                      const Context& context) {
  ASSIGN_OR_RETURN(const Neighbors near,
                   NeighborsFor(x, alpha, options, context));
  ASSIGN_OR_RETURN(const double renyi,
                   KthTerm(x, near, 1 - alpha, options, context));
  ASSIGN_OR_RETURN(const double shannon, KthTerm(x, near, 0, options, context));
  return renyi - shannon;
}

absl::StatusOr<double> NeighborGraphEntropy(const Points& x, double alpha,
                                            const NeighborOptions& options,
                                            const Context& context) {
  RETURN_IF_ERROR(
      CheckAlpha(alpha, alpha < 2, "below 2 for the knn_graph estimator"));
  const double s = 1 - alpha;
  const auto n = static_cast<double>(x.size());
  ASSIGN_OR_RETURN(const Neighbors near, NearestNeighbors(x, options, context));
  const auto lengths = near.distances.values();
  ASSIGN_OR_RETURN(const double log_volume,
                   LogVolume(
                       x, options.norm, s, lengths.size(),
                       [&](size_t e) { return lengths[e]; }, context));
  // For the j-th neighbour, t has a gamma law of shape j.
  ASSIGN_OR_RETURN(const double constant,
                   LogPowerMean(
                       options.k, s,
                       [&](size_t j) {
                         return LogGammaSlope(static_cast<double>(j + 1), s);
                       },
                       context));
  return log_volume + (s == 0 ? Digamma(n) : std::log(n)) - constant;
}

absl::StatusOr<double> TreeEntropy(const Points& x, double alpha,
                                   const Context& context) {
  RETURN_IF_ERROR(
      CheckAlpha(alpha, alpha <= 1, "at most 1 for the mst estimator"));
  RETURN_IF_ERROR(CheckPoints(x, 2, context).status());
  const double s = 1 - alpha;
  ASSIGN_OR_RETURN(const SpanningTrees tree,
                   MinimumSpanningTrees(x, {.sorted = false}, context));
  ASSIGN_OR_RETURN(const double log_volume,
                   LogVolume(
                       x, Norm::kEuclidean, s, tree.lengths.size(),
                       [&](size_t e) { return tree.lengths[e]; }, context));
  return log_volume + std::log(x.size()) - MstVolumeConstant(x.dimensions(), s);
}

}  // namespace graphinfo
