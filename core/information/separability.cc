#include "core/information/separability.h"

#include <algorithm>
#include <cmath>

#include "core/base/checks.h"

namespace graphinfo {
namespace {

absl::StatusOr<PooledSample> Pool(const Points& x, const Labels& labels,
                                  const SeparabilityOptions& options,
                                  Context& context) {
  const bool adapt = options.estimator == SeparabilityEstimator::kAuto;
  return PooledSample::Make(
      x, labels,
      {adapt ? Scaling::kAlways : Scaling::kNone, adapt, options.seed},
      context);
}

absl::StatusOr<double> CrossEdges(const PooledSample& sample,
                                  const Context& context) {
  // A large sample averages over its ties by itself.
  const size_t draws =
      sample.has_ties() ? std::clamp<size_t>(8192 / sample.size(), 1, 16) : 1;
  double sum = 0;
  for (size_t draw = 0; draw < draws; ++draw) {
    ASSIGN_OR_RETURN(const SpanningTrees tree, sample.Trees(1, draw, context));
    sum += context.Sum(tree.edges.rows(), [&](size_t e) {
      return sample.CrossChance(tree.edges(e, 0), tree.edges(e, 1));
    });
  }
  RETURN_IF_ERROR(context.status());
  return sum / static_cast<double>(draws);
}

absl::Status CheckLabels(const Points& x, const Labels& labels) {
  if (labels.of_row.size() != x.size()) {
    return Invalid("labels: has ", labels.of_row.size(), " rows, but ",
                   x.name(), " has ", x.size(),
                   "; give one label for each row");
  }
  if (labels.classes < 2)
    return Invalid("labels: all are the same; at least two classes are needed");
  if (2 * labels.classes > x.size()) {
    return Invalid("labels: ", x.size(), " rows fall in ", labels.classes,
                   " classes, so the mean class size is below 2; labels must "
                   "name classes, not rows or measurements");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<DivergenceEstimate> HenzePenrose(
    const Points& x, const Points& y, const SeparabilityOptions& options,
    Context& context) {
  ASSIGN_OR_RETURN(const TwoSamples both, Stack(x, y, context));
  ASSIGN_OR_RETURN(const PooledSample sample,
                   Pool(both.points, both.labels, options, context));
  ASSIGN_OR_RETURN(const double cross, CrossEdges(sample, context));
  const auto m = static_cast<double>(sample.class_sizes()[0]);
  const auto n = static_cast<double>(sample.class_sizes()[1]);
  const double raw = 1 - cross * (m + n) / (2 * m * n);
  return DivergenceEstimate{sample.classes_coincide() ? 0 : std::max(raw, 0.0),
                            raw, cross};
}

absl::StatusOr<BayesErrorBounds> BayesError(const Points& x,
                                            const Labels& labels,
                                            const SeparabilityOptions& options,
                                            Context& context) {
  RETURN_IF_ERROR(CheckPoints(x, 4, context).status());
  RETURN_IF_ERROR(CheckLabels(x, labels));
  ASSIGN_OR_RETURN(const PooledSample sample,
                   Pool(x, labels, options, context));
  ASSIGN_OR_RETURN(const double cross, CrossEdges(sample, context));

  // Features that tell nothing give the largest s, and always guessing the
  // largest class gives the largest error.
  const auto n = static_cast<double>(sample.size());
  double blind = 1;
  for (const size_t size : sample.class_sizes())
    blind -= std::pow(static_cast<double>(size) / n, 2);
  const double guessing =
      1 - static_cast<double>(std::ranges::max(sample.class_sizes())) / n;
  const double s = std::min(cross / n, blind);
  const double most = 1 - 1 / static_cast<double>(labels.classes);
  const double upper = std::min(s, guessing);
  const double lower =
      std::min(most * (1 - std::sqrt(std::max(0.0, 1 - s / most))), upper);
  return BayesErrorBounds{(lower + upper) / 2, lower, upper, cross};
}

}  // namespace graphinfo
