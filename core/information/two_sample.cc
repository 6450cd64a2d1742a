#include "core/information/two_sample.h"

#include <algorithm>
#include <cmath>

#include "core/base/checks.h"
#include "core/base/special.h"
#include "core/information/edge_counts.h"
#include "core/information/pooled_sample.h"
#include "core/spatial/spanning_tree.h"

namespace graphinfo {
namespace {

constexpr int kMaxPermutations = 100'000'000;
// Independent samples pass this Friedman-Rafsky score once in 4,000 runs.
constexpr double kPairedScore = 3.5;

double CrossLength(const Matrix<double>& points, const PooledSample& sample,
                   std::span<const int32_t> edges,
                   std::span<const uint32_t> labels, double gamma,
                   const Context& context) {
  return context.Sum(edges.size() / 2, [&](size_t e) {
    if (labels[edges[2 * e]] == labels[edges[2 * e + 1]]) return 0.0;
    const double* a = points.row(sample.row(edges[2 * e]));
    const double* b = points.row(sample.row(edges[2 * e + 1]));
    double length = 0;
    for (size_t j = 0; j < points.columns(); ++j)
      length = std::hypot(length, a[j] - b[j]);
    return std::pow(length, gamma);
  });
}

FriedmanRafsky NormalFriedmanRafsky(const NullMoments& null) {
  FriedmanRafsky test{static_cast<size_t>(null.observed().cross),
                      null.cross_mean(), null.cross_variance()};
  if (test.variance > 0) {
    test.z = (null.observed().cross - test.mean) / std::sqrt(test.variance);
    test.p_value = NormalCdf(test.z);
  }
  return test;
}

ChenFriedman NormalChenFriedman(const NullMoments& null) {
  const double statistic = null.ChenFriedman(null.observed());
  return {static_cast<size_t>(null.observed().within_first),
          static_cast<size_t>(null.observed().within_second), statistic,
          null.ChenFriedmanTail(statistic)};
}

}  // namespace

absl::StatusOr<TwoSampleResult> TwoSampleTest(const Points& x, const Points& y,
                                              const TwoSampleOptions& options,
                                              Context& context) {
  RETURN_IF_ERROR(CheckFinite("gamma", options.gamma, 0));
  RETURN_IF_ERROR(CheckBetween("permutations", options.permutations.value_or(0),
                               0, kMaxPermutations));
  ASSIGN_OR_RETURN(const TwoSamples both, Stack(x, y, context));
  PoolingOptions pooling{Scaling::kIfUneven, options.drop_copies, options.seed};
  if (options.standardize)
    pooling.scaling = *options.standardize ? Scaling::kAlways : Scaling::kNone;
  ASSIGN_OR_RETURN(
      const PooledSample sample,
      PooledSample::Make(both.points, both.labels, pooling, context));

  TwoSampleResult result;
  result.trees = options.trees.value_or(std::min<size_t>(5, sample.size() / 4));
  result.permutations = options.permutations.value_or(
      std::ranges::min(sample.class_sizes()) < 100 ? 9999 : 0);
  result.standardized = sample.rescaled();

  ASSIGN_OR_RETURN(const Matrix<double> vertices, sample.Vertices(0, context));
  ASSIGN_OR_RETURN(const SpanningTrees trees,
                   MinimumSpanningTrees(vertices, {result.trees}, context));
  const std::span<const int32_t> graph = trees.edges.values();
  const std::span<const int32_t> tree = graph.first(2 * trees.sizes[0]);
  const std::vector<uint32_t> labels = sample.DrawLabels();
  result.friedman_rafsky = NormalFriedmanRafsky(NullMoments(tree, labels));
  result.friedman_rafsky.cross_length =
      CrossLength(both.points, sample, tree, labels, options.gamma, context);
  RETURN_IF_ERROR(context.status());
  const NullMoments null(graph, labels);
  result.chen_friedman = NormalChenFriedman(null);

  if (sample.classes_coincide()) {
    context.Warn("same_rows",
                 "x and y hold the same rows in the same proportions, so "
                 "nothing tells them apart");
    result.friedman_rafsky.p_value = result.chen_friedman.p_value = 1;
  } else if (result.permutations > 0) {
    ASSIGN_OR_RETURN(result.friedman_rafsky.p_value,
                     PermutationPValue(
                         tree, labels,
                         [](const EdgeCounts& counts) { return -counts.cross; },
                         result.permutations, options.seed, context));
    ASSIGN_OR_RETURN(
        result.chen_friedman.p_value,
        PermutationPValue(
            graph, labels,
            [&](const EdgeCounts& counts) { return null.ChenFriedman(counts); },
            result.permutations, options.seed, context));
  }
  result.p_value = result.chen_friedman.p_value;
  if (result.friedman_rafsky.z > kPairedScore && !sample.classes_coincide()) {
    context.Warn("paired_rows",
                 "rows of x have near twins in y, so the samples are not "
                 "independent; p_value "
                 "does not count that as a difference, and a paired test would "
                 "see more");
    result.p_value = std::max(result.p_value, null.DifferenceTail());
  }
  return result;
}

}  // namespace graphinfo
