#include "core/graphon/graphon.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/checks.h"
#include "core/graphon/hard_blocks.h"
#include "core/graphon/smoothing.h"
#include "core/linalg/products.h"
#include "core/linalg/subspace.h"

namespace graphinfo {
namespace {

// sum += left right'
absl::Status AddProduct(const Matrix<double>& left, const Matrix<double>& right,
                        Matrix<double>& sum, const Context& context) {
  if (left.columns() == 0) return absl::OkStatus();
  return Multiply<double>(left, Factor<double>(right).Transposed(), sum.row(0),
                          context, 1);
}

Matrix<double> ZeroPairs(size_t n, const GraphonOptions& options) {
  return Matrix<double>::Zeros(options.edge_probabilities ? n : 0, n);
}

std::vector<uint32_t> InBlockOrder(const Assignments& assignments,
                                   std::span<const uint32_t> blocks) {
  std::vector<uint32_t> ranks(blocks.size());
  for (uint32_t k = 0; k < blocks.size(); ++k) ranks[blocks[k]] = k;
  std::vector<uint32_t> order(assignments.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](uint32_t i) { return ranks[assignments[i]]; });
  return order;
}

absl::StatusOr<GraphonEstimate> Average(const BlockData& data,
                                        const GraphonOptions& options,
                                        Context& context) {
  ASSIGN_OR_RETURN(const BlockFits found,
                   FitBlockModels(data, options.blocks, context));
  GraphonEstimate estimate;
  estimate.edge_probabilities = ZeroPairs(data.size(), options);
  estimate.blocks = found.chosen + 1;
  estimate.bounds = found.Bounds();
  const std::vector<double> weights = found.Weights();
  std::vector<StepPosterior> models;
  for (size_t k = 0; k < found.fits.size(); ++k) {
    const BlockFit& fit = found.fits[k];
    const double weight = !options.blocks.num_blocks ? weights[k]
                          : k == found.chosen        ? 1
                                                     : 0;
    if (weight < 1e-9 || fit.frozen()) continue;
    const StepPosterior& model = models.emplace_back(StepPosterior{
        weight, fit.counts().sizes, BlockMeans(data, fit.counts()),
        [&](size_t a, size_t b, RandomStream& random) {
          const auto [first, second] = data.Posterior(fit.counts(), a, b);
          const double against = random.LogGamma(second);
          return 1 / (1 + std::exp(against - random.LogGamma(first)));
        }});
    if (!options.edge_probabilities) continue;
    Matrix<double> shares(data.size(), k + 1);
    for (size_t cell = 0; cell < shares.values().size(); ++cell)
      shares.values()[cell] = fit.membership(cell / (k + 1), cell % (k + 1));
    Matrix<double> left(data.size(), k + 1);
    Multiply<double>(shares, model.means, left.row(0));
    for (double& entry : left.values()) entry *= weight;
    RETURN_IF_ERROR(
        AddProduct(left, shares, estimate.edge_probabilities, context));
  }
  const BlockFit& best = found.fits[found.chosen];
  estimate.order = InBlockOrder(
      best.assignments(),
      ByDegree(BlockMeans(data, best.counts()), best.counts().sizes));
  ASSIGN_OR_RETURN(estimate.surface,
                   AverageSurface(models, !data.directed(), options.resolution,
                                  options.blocks.seed, context));
  return estimate;
}

struct LowRank {
  // The rows of the estimate are as far apart as these.
  Matrix<double> Scaled() const {
    Matrix<double> rows = pairs.vectors.Copy();
    for (size_t i = 0; i < rows.rows(); ++i) {
      for (size_t k = 0; k < rows.columns(); ++k) rows(i, k) *= pairs.values[k];
    }
    return rows;
  }

  LeadingPairs pairs;
  double threshold;
};

absl::StatusOr<LowRank> Threshold(const BlockData& data,
                                  std::optional<double> given,
                                  const Context& context) {
  const auto n = static_cast<double>(data.size());
  const double density =
      static_cast<double>(data.arcs()) / std::max(n * (n - 1), 1.0);
  // Above 1, since a diagonal of zeros alone puts eigenvalues near -1.
  const double threshold = given.value_or(
      std::max(2.01 * std::sqrt(n * density * (1 - density)), 1.01));
  RETURN_IF_ERROR(CheckFinite("threshold", threshold, 0));
  ASSIGN_OR_RETURN(
      LeadingPairs pairs,
      At("threshold", EigenpairsBeyond(
                          [&](const double* x, size_t width, double* y) {
                            return Multiply(data.sides()[0].edges, x, width, y,
                                            context);
                          },
                          data.size(), threshold,
                          data.size() <= 4000 ? 4000 : 190, context)));
  return LowRank{std::move(pairs), threshold};
}

absl::StatusOr<GraphonEstimate> FromLowRank(const LowRank& low,
                                            const Graph& graph,
                                            const GraphonOptions& options,
                                            const Context& context) {
  const size_t cells = options.resolution;
  const Matrix<double> scaled = low.Scaled();
  GraphonEstimate estimate{
      .surface = {Matrix<double>::Zeros(cells, cells)},
      .order = Seriate(scaled, graph.Degrees()),
      .edge_probabilities = ZeroPairs(graph.size(), options),
      .rank = scaled.columns(),
      .threshold = low.threshold};
  const auto binned = [&](const Matrix<double>& rows) {
    return MeanRows(Gather(rows, estimate.order),
                    std::vector<double>(graph.size(), 1), cells);
  };
  RETURN_IF_ERROR(AddProduct(binned(scaled), binned(low.pairs.vectors),
                             estimate.surface.mean, context));
  if (options.edge_probabilities)
    RETURN_IF_ERROR(AddProduct(scaled, low.pairs.vectors,
                               estimate.edge_probabilities, context));
  if (!options.smooth) return estimate;
  // The pairs then take the values of their cells.
  RETURN_IF_ERROR(SmoothVariation(estimate.surface.mean, context));
  std::vector<uint32_t> cell_of(estimate.edge_probabilities.rows());
  for (size_t place = 0; place < cell_of.size(); ++place)
    cell_of[estimate.order[place]] =
        (2 * place + 1) * cells / (2 * graph.size());
  estimate.edge_probabilities = Reordered(estimate.surface.mean, cell_of);
  return estimate;
}

// With `sorted`, the blocks are in order already.
GraphonEstimate FromBlocks(const HardBlocks& blocks, bool sorted,
                           const GraphonOptions& options) {
  std::vector<uint32_t> order(blocks.sizes.size());
  std::iota(order.begin(), order.end(), 0);
  if (!sorted) order = ByDegree(blocks.densities, blocks.sizes);
  std::vector<double> widths(order.size());
  for (size_t k = 0; k < order.size(); ++k) widths[k] = blocks.sizes[order[k]];
  return {.surface = {StepSurface(Reordered(blocks.densities, order), widths,
                                  options.resolution)},
          .order = InBlockOrder(blocks.assignments, order),
          .edge_probabilities =
              options.edge_probabilities
                  ? Reordered(blocks.densities, blocks.assignments)
                  : Matrix<double>(),
          .blocks = order.size()};
}

absl::StatusOr<GraphonEstimate> FromBins(const Graph& graph,
                                         const BlockData& data,
                                         const GraphonOptions& options,
                                         const Context& context) {
  constexpr size_t kMostBins = 1000;
  const bool sorting = options.estimator == GraphonEstimator::kSortSmooth;
  const auto n = static_cast<int>(graph.size());
  const auto least = static_cast<int>((n + kMostBins - 1) / kMostBins);
  const int bandwidth = options.bandwidth.value_or(std::clamp(
      sorting ? static_cast<int>(std::log(n)) : HistogramBandwidth(graph),
      std::max(least, 2), n));
  RETURN_IF_ERROR(CheckBetween("bandwidth", bandwidth, std::max(least, 2), n));
  const std::vector<double> degrees = graph.Degrees();
  std::vector<uint32_t> order(n);
  if (sorting) {
    // Ties in the order of the file would show what the degrees do not.
    order = RandomStream(options.blocks.seed, "ties").Choose(n, n);
    std::ranges::stable_sort(order, {}, [&](uint32_t i) { return degrees[i]; });
  } else {
    ASSIGN_OR_RETURN(const LowRank low, Threshold(data, {}, context));
    order = Seriate(low.Scaled(), degrees);
  }
  HardBlocks blocks = Bins(data, order, bandwidth);
  RETURN_IF_ERROR(sorting ? SmoothVariation(blocks.densities, context)
                          : SwapToLikelihood(data, blocks, context));
  GraphonEstimate estimate = FromBlocks(blocks, true, options);
  estimate.bandwidth = bandwidth;
  return estimate;
}

absl::StatusOr<GraphonEstimate> Estimate(const Graph& graph,
                                         const GraphonOptions& options,
                                         Context& context) {
  ASSIGN_OR_RETURN(const BlockData data,
                   BlockData::Of(graph, EdgeLaw::kBernoulli, context));
  switch (options.estimator) {
    case GraphonEstimator::kBayes:
      return Average(data, options, context);
    case GraphonEstimator::kSortSmooth:
    case GraphonEstimator::kHistogram:
      return FromBins(graph, data, options, context);
    case GraphonEstimator::kLeastSquares: {
      ASSIGN_OR_RETURN(const HardBlocks blocks,
                       LeastSquaresBlocks(data, options.blocks, context));
      return FromBlocks(blocks, false, options);
    }
    default:
      break;
  }
  ASSIGN_OR_RETURN(const LowRank low,
                   Threshold(data, options.threshold, context));
  if (options.estimator == GraphonEstimator::kThresholding)
    return FromLowRank(low, graph, options, context);
  ASSIGN_OR_RETURN(Matrix<double> pairs, SmoothNeighborhoods(graph, context));
  std::vector<uint32_t> order = Seriate(low.Scaled(), graph.Degrees());
  Surface surface{StepSurface(Reordered(pairs, order),
                              std::vector<double>(graph.size(), 1),
                              options.resolution)};
  if (!options.edge_probabilities) pairs = {};
  return GraphonEstimate{std::move(surface), std::move(order),
                         std::move(pairs)};
}

absl::Status Check(const Graph& graph, const GraphonOptions& options) {
  using enum GraphonEstimator;
  const GraphonEstimator estimator = options.estimator;
  RETURN_IF_ERROR(CheckBetween("resolution", options.resolution, 1, 1000));
  if (graph.size() < 2)
    return Invalid(graph.name(), ": needs two or more nodes");
  if (estimator != kBayes) RETURN_IF_ERROR(graph.CheckUndirected());
  if ((options.threshold || options.smooth) && estimator != kThresholding)
    return Invalid("threshold, smooth: only the estimator usvt has them");
  if (options.bandwidth && estimator != kSortSmooth && estimator != kHistogram)
    return Invalid("bandwidth: only sort_and_smooth and histogram have one");
  if ((options.blocks.max_blocks || options.blocks.num_blocks) &&
      estimator != kBayes && estimator != kLeastSquares)
    return Invalid(
        "max_blocks, num_blocks: only bayes and least_squares have them");
  const size_t most = estimator == kNeighborhoods ? 5'000
                      : options.edge_probabilities
                          ? GraphonOptions::kMostForPairs
                      : estimator == kHistogram ? 100'000
                                                : kMaxRows;
  if (graph.size() <= most) return absl::OkStatus();
  return TooLarge(graph.name(), ": has ", graph.size(),
                  " nodes; the limit for ",
                  most == GraphonOptions::kMostForPairs ? "edge_probabilities"
                                                        : "this estimator",
                  " is ", most);
}

// Takes rounding off the symmetry, and a low rank back into range.
absl::Status Tidy(Matrix<double>& table, bool symmetric,
                  const Context& context) {
  // In strips, whose mirror images are read a cache line at a time.
  return context.ParallelFor(table.rows(), 16, [&](size_t begin, size_t end) {
    for (size_t j = symmetric ? begin : 0; j < table.rows(); ++j) {
      for (size_t i = begin; i < (symmetric ? std::min(end, j + 1) : end);
           ++i) {
        table(i, j) = std::clamp(table(i, j), 0.0, 1.0);
        if (symmetric) table(j, i) = table(i, j);
      }
    }
  });
}

}  // namespace

Matrix<double> BlockMeans(const BlockData& data, const BlockCounts& counts) {
  Matrix<double> means(counts.blocks(), counts.blocks());
  for (size_t k = 0; k < counts.blocks(); ++k) {
    for (size_t l = 0; l < counts.blocks(); ++l)
      means(k, l) = !data.directed() && l < k
                        ? means(l, k)
                        : data.Mean(data.Posterior(counts, k, l));
  }
  return means;
}

absl::StatusOr<GraphonEstimate> EstimateGraphon(const Graph& graph,
                                                const GraphonOptions& options,
                                                Context& context) {
  RETURN_IF_ERROR(Check(graph, options));
  ASSIGN_OR_RETURN(GraphonEstimate estimate, Estimate(graph, options, context));
  RETURN_IF_ERROR(Tidy(estimate.surface.mean, !graph.directed(), context));
  Matrix<double>& pairs = estimate.edge_probabilities;
  RETURN_IF_ERROR(Tidy(pairs, !graph.directed(), context));
  for (size_t i = 0; i < pairs.rows(); ++i) pairs(i, i) = 0;
  return estimate;
}

}  // namespace graphinfo
