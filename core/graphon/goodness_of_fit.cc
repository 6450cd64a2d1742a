#include "core/graphon/goodness_of_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/checks.h"
#include "core/graphon/block_fit.h"
#include "core/graphon/logistic_fit.h"
#include "core/graphon/surface.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/dense.h"
#include "core/linalg/products.h"
#include "core/linalg/subspace.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

// A fit this far below the best has no weight.
constexpr double kNegligible = 15;
constexpr int kRaceRounds = 6;
constexpr int kMostRounds = 1000;

double Logistic(double t) { return 1 / (1 + std::exp(-t)); }

double Linear(const PairTable& pairs, const LogisticFit& fit, size_t i,
              size_t j) {
  double sum = 0;
  for (size_t c = 0; c + 1 < pairs.channels(); ++c)
    sum += fit.coefficients()[c] * pairs.run(i, c)[j];
  return sum;
}

// Of what the regression leaves. The graph's own blocks may be just those that
// the covariates explain.
absl::StatusOr<Matrix<double>> EmbedResiduals(const PairTable& pairs,
                                              const LogisticFit& null,
                                              size_t dimensions,
                                              const Context& context) {
  const size_t n = pairs.size();
  auto residuals = Matrix<double>::Zeros(n, n);
  pairs.Each([&](size_t i, size_t j) {
    residuals(i, j) =
        pairs.run(i, pairs.channels() - 1)[j] + 0.5 -
        Logistic(null.offsets()(0, 0) + Linear(pairs, null, i, j));
    if (!pairs.directed()) residuals(j, i) = residuals(i, j);
  });
  const Factor<double> forward(residuals);
  const Factor<double> backward = forward.Transposed();
  // R R' + R' R sees both the sending and the receiving of each node.
  const auto map = [&](const double* x, size_t width, double* y) {
    if (!pairs.directed())
      return Multiply<double>(forward, {x, n, width}, y, context);
    Matrix<double> half(n, width);
    RETURN_IF_ERROR(
        Multiply<double>(forward, {x, n, width}, half.row(0), context));
    RETURN_IF_ERROR(Multiply<double>(backward, half, y, context));
    RETURN_IF_ERROR(
        Multiply<double>(backward, {x, n, width}, half.row(0), context));
    return Multiply<double>(forward, half, y, context, 1);
  };
  ASSIGN_OR_RETURN(LeadingPairs leading,
                   RoughEigenpairs(map, n, dimensions, context));
  for (size_t cell = 0; cell < leading.vectors.values().size(); ++cell)
    leading.vectors.values()[cell] *=
        leading.values[cell % leading.values.size()];
  return std::move(leading.vectors);
}

// Cuts each block in turn along the spread of its residuals, and finishes the
// cut that leads after a few rounds.
absl::StatusOr<LogisticFit> BestSplit(const PairTable& pairs,
                                      const LogisticFit& fit,
                                      const Matrix<double>& residuals,
                                      double tolerance,
                                      const Context& context) {
  const Assignments assignments = fit.Assign();
  const size_t blocks = fit.blocks();
  std::vector<LogisticFit> splits;
  for (uint32_t k = 0; k < blocks; ++k) {
    std::vector<uint32_t> members;
    for (uint32_t i = 0; i < assignments.size(); ++i) {
      if (assignments[i] == k) members.push_back(i);
    }
    Assignments cut = assignments;
    const std::vector<double> scores =
        members.empty()
            ? std::vector<double>()
            : PrincipalScores(residuals,
                              std::min(blocks + 1, residuals.columns()),
                              members);
    for (size_t m = 0; m < members.size(); ++m)
      cut[members[m]] = scores[m] > 0 ? blocks : k;
    splits.emplace_back(pairs, cut, blocks + 1, &fit).CopyOffsets(fit, k);
  }
  RETURN_IF_ERROR(context.ParallelTry(blocks, [&](size_t k) {
    return splits[k].Improve(kRaceRounds, tolerance, context);
  }));
  LogisticFit& best =
      *std::ranges::max_element(splits, {}, &LogisticFit::bound);
  RETURN_IF_ERROR(best.Improve(kMostRounds, tolerance, context));
  return std::move(best);
}

// One for each number of blocks. Two starts race for a few rounds: the
// residuals' clusters, and the graph's own blocks.
absl::StatusOr<std::vector<LogisticFit>> FitAll(const Graph& graph,
                                                const PairTable& pairs,
                                                std::span<const uint32_t> kept,
                                                const GoodnessOptions& options,
                                                const Context& context) {
  const size_t most = options.max_blocks;
  LogisticFit null(pairs, Assignments(kept.size()), 1, nullptr);
  RETURN_IF_ERROR(null.Improve(10 * kMostRounds, 1e-8, context));
  const double tolerance = 1e-4 + 1e-6 * std::abs(null.bound());
  ASSIGN_OR_RETURN(const Matrix<double> residuals,
                   EmbedResiduals(pairs, null, most, context));
  ASSIGN_OR_RETURN(const BlockData data,
                   BlockData::Of(graph, EdgeLaw::kBernoulli, context));
  ASSIGN_OR_RETURN(const Matrix<double> embedding, data.Embed(most, context));

  std::vector<LogisticFit> fits;
  for (size_t blocks = 1; blocks <= most; ++blocks)
    fits.emplace_back(pairs, Assignments(kept.size()), blocks, &null);
  RETURN_IF_ERROR(context.ParallelTry(most - 1, [&](size_t task) {
    // The slowest alternate with the quickest, which evens out the threads.
    const size_t blocks = task % 2 == 0 ? most - task / 2 : 2 + task / 2;
    const RandomStream random(options.seed, "goodness", blocks);
    BlockFit plain(
        data, KMeans(embedding, data.sides().size() * blocks, blocks, random),
        blocks);
    RETURN_IF_ERROR(plain.Improve(10, 0.1, -INFINITY, context));
    Assignments own;
    for (const uint32_t node : kept) own.push_back(plain.assignments()[node]);
    LogisticFit first(pairs, own, blocks, &null);
    LogisticFit second(
        pairs,
        KMeans(residuals, std::min(blocks - 1, residuals.columns()), blocks,
               random),
        blocks, &null);
    RETURN_IF_ERROR(first.Improve(kRaceRounds, tolerance, context));
    RETURN_IF_ERROR(second.Improve(kRaceRounds, tolerance, context));
    fits[blocks - 1] =
        std::move(first.bound() > second.bound() ? first : second);
    return absl::OkStatus();
  }));
  fits[0] = std::move(null);
  const double goal =
      std::ranges::max_element(fits, {}, &LogisticFit::bound)->bound() -
      kNegligible;
  RETURN_IF_ERROR(context.ParallelTry(most - 1, [&](size_t k) {
    return fits[k + 1].Improve(kMostRounds, tolerance, context, goal);
  }));

  // While the best fit has blocks, and splitting it gives a better one.
  for (size_t k = std::ranges::max_element(fits, {}, &LogisticFit::bound) -
                  fits.begin();
       k > 0 && k + 1 < most; ++k) {
    ASSIGN_OR_RETURN(LogisticFit split,
                     BestSplit(pairs, fits[k], residuals, tolerance, context));
    if (split.bound() > fits[k + 1].bound()) fits[k + 1] = std::move(split);
    if (fits[k + 1].bound() <= fits[k].bound()) break;
  }

  // A block too many is often best left empty.
  const double best =
      std::ranges::max_element(fits, {}, &LogisticFit::bound)->bound();
  for (size_t k = 1; k < most; ++k) {
    const double emptied =
        fits[k - 1].bound() -
        std::log1p(static_cast<double>(kept.size()) / static_cast<double>(k));
    if (emptied < std::max(best - kNegligible, fits[k].bound() + 1)) continue;
    LogisticFit fit(pairs, fits[k - 1].Assign(), k + 1, &fits[k - 1]);
    fit.CopyOffsets(fits[k - 1], 0);
    RETURN_IF_ERROR(fit.Improve(kMostRounds, tolerance, context));
    if (fit.bound() > fits[k].bound()) fits[k] = std::move(fit);
  }
  return fits;
}

struct Estimates {
  std::vector<double> means;
  std::vector<double> variances;
};

// Laplace's approximation, with each node in its likeliest block. The offsets
// are independent given the coefficients, so they are eliminated cell by cell.
absl::StatusOr<Estimates> Laplace(const Covariates& x, const LogisticFit& fit) {
  const PairTable& pairs = x.table;
  const size_t d = x.names.size();
  const size_t blocks = fit.blocks();
  const Assignments assignments = fit.Assign();
  auto precision = Matrix<double>::Zeros(d, d);
  // For each cell: its sums of w x, of w, and of its pairs.
  auto cells = Matrix<double>::Zeros(blocks * blocks, d + 2);
  double count = 0;
  pairs.Each([&](size_t i, size_t j) {
    size_t k = assignments[i];
    size_t l = assignments[j];
    if (!pairs.directed() && k > l) std::swap(k, l);
    const double p = Logistic(fit.offsets()(k, l) + Linear(pairs, fit, i, j));
    double* sums = cells.row(k * blocks + l);
    for (size_t c = 0; c < d; ++c) {
      const double weighted = p * (1 - p) * pairs.run(i, c)[j];
      sums[c] += weighted;
      for (size_t a = 0; a <= c; ++a)
        precision(c, a) += weighted * pairs.run(i, a)[j];
    }
    sums[d] += p * (1 - p);
    ++sums[d + 1];
    ++count;
  });
  double intercept = 0;
  double own_variance = 0;
  std::vector<double> lever(
      d);  // How the intercept moves with the coefficients.
  for (size_t cell = 0; cell < cells.rows(); ++cell) {
    const double* sums = cells.row(cell);
    const double variance = 1 / (sums[d] + fit.offset_precision());
    const double share = sums[d + 1] / count;
    intercept += share * fit.offsets().values()[cell];
    own_variance += share * share * variance;
    for (size_t c = 0; c < d; ++c) {
      lever[c] += share * variance * sums[c];
      for (size_t a = 0; a <= c; ++a)
        precision(c, a) -= variance * sums[c] * sums[a];
    }
  }
  for (size_t c = 0; c < d; ++c) {
    precision(c, c) += fit.coefficient_precision();
    for (size_t a = 0; a < c; ++a) precision(a, c) = precision(c, a);
    lever[c] += x.centres[c] / x.scales[c];
    intercept -= fit.coefficients()[c] * x.centres[c] / x.scales[c];
  }
  Matrix<double> covariance = Identity(d);
  if (d > 0 && !SolvePositive(std::move(precision), covariance))
    return Invalid(
        "covariates: are collinear and too large for the prior; set "
        "standardize");
  Estimates estimates{fit.coefficients(), {}};
  for (size_t c = 0; c < d; ++c) {
    estimates.variances.push_back(covariance(c, c));
    own_variance += lever[c] * Dot({covariance.row(c), d}, lever);
  }
  estimates.means.push_back(intercept);
  estimates.variances.push_back(own_variance);
  return estimates;
}

absl::Status Summarize(const Covariates& x,
                       const std::vector<LogisticFit>& fits,
                       const GoodnessOptions& options, const Context& context,
                       Goodness& result) {
  const size_t d = x.names.size();
  std::vector<StepPosterior> models;
  std::vector<Estimates> estimates;
  double total = 0;
  for (size_t k = 0; k < fits.size(); ++k) {
    const double weight = std::exp(result.log_posterior[k]);
    if (weight < 1e-4) continue;
    total += weight;
    models.push_back({weight, fits[k].Sizes(), fits[k].offsets().Copy()});
    for (double& offset : models.back().means.values())
      offset = Logistic(offset);
    ASSIGN_OR_RETURN(estimates.emplace_back(), Laplace(x, fits[k]));
    RETURN_IF_ERROR(context.status());
  }
  for (size_t c = 0; c <= d; ++c) {
    double mean = 0;
    double variance = 0;
    for (size_t m = 0; m < models.size(); ++m)
      mean += models[m].weight / total * estimates[m].means[c];
    for (size_t m = 0; m < models.size(); ++m)
      variance += models[m].weight / total *
                  (estimates[m].variances[c] +
                   std::pow(estimates[m].means[c] - mean, 2));
    const double scale = c < d ? x.scales[c] : 1;
    result.coefficients.push_back(mean / scale);
    result.standard_errors.push_back(std::sqrt(variance) / scale);
  }
  ASSIGN_OR_RETURN(Surface surface,
                   AverageSurface(models, !x.table.directed(),
                                  options.resolution, options.seed, context));
  result.residual = std::move(surface.mean);
  const size_t best = std::ranges::max_element(result.log_posterior) -
                      result.log_posterior.begin();
  result.blocks = best + 1;
  const std::vector<uint32_t> order = ByDegree(
      std::ranges::max_element(models, {}, &StepPosterior::weight)->means,
      fits[best].Sizes());
  for (const uint32_t block : fits[best].Assign())
    result.assignments.push_back(std::ranges::find(order, block) -
                                 order.begin());
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckSizeForGoodness(const std::string& name, size_t nodes) {
  if (nodes <= GoodnessOptions::kMostNodes) return absl::OkStatus();
  return TooLarge(name, ": has ", nodes,
                  " nodes; the test looks at every pair, and its limit is ",
                  GoodnessOptions::kMostNodes);
}

absl::StatusOr<Goodness> GoodnessOfFit(const Graph& graph,
                                       const CovariateSources& sources,
                                       const GoodnessOptions& options,
                                       Context& context) {
  RETURN_IF_ERROR(CheckSizeForGoodness(graph.name(), graph.size()));
  RETURN_IF_ERROR(CheckBetween("max_blocks", options.max_blocks, 2, 100));
  RETURN_IF_ERROR(CheckBetween("resolution", options.resolution, 1, 1000));
  RETURN_IF_ERROR(graph.CheckNoNegativeWeights());
  const size_t d = (sources.pairs ? sources.pairs->dimensions() : 0) +
                   sources.categorical.size();
  if (d > GoodnessOptions::kMostCovariates)
    return TooLarge("covariates: there are ", d, "; the limit is ",
                    GoodnessOptions::kMostCovariates);
  std::vector<bool> joined(graph.size(), !options.drop_isolated_nodes);
  for (size_t node = 0; node < graph.size(); ++node) {
    for (const uint32_t other : graph.Neighbors(node))
      joined[node] = joined[other] = true;
  }
  Goodness result;
  for (uint32_t node = 0; node < graph.size(); ++node) {
    if (joined[node]) result.nodes.push_back(node);
  }
  if (result.nodes.size() < 2)
    return Invalid(graph.name(), ": needs two or more nodes",
                   options.drop_isolated_nodes ? " with edges" : "");
  ASSIGN_OR_RETURN(const Covariates x,
                   MakeCovariates(graph, result.nodes, sources,
                                  options.standardize, context));
  ASSIGN_OR_RETURN(const std::vector<LogisticFit> fits,
                   FitAll(graph, x.table, result.nodes, options, context));
  for (const LogisticFit& fit : fits) result.bounds.push_back(fit.bound());
  result.log_posterior = LogPosteriorOfBlocks(result.bounds);
  result.names = x.names;
  RETURN_IF_ERROR(Summarize(x, fits, options, context, result));
  return result;
}

}  // namespace graphinfo
