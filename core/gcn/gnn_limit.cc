#include "core/gcn/gnn_limit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/checks.h"
#include "core/base/special.h"
#include "core/gcn/discriminant.h"
#include "core/gcn/slope.h"
#include "core/models/edge_sampler.h"

namespace graphinfo {
namespace {

// Nodes are exchangeable, so the first ones stand for all.
constexpr size_t kWatchedNodes = 1024;

std::vector<uint32_t> FirstRows(size_t count) {
  std::vector<uint32_t> rows(std::min(count, kWatchedNodes));
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

double SquaredGap(std::span<const double> a, const double* b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

// The network on one graph.
struct Trial {
  Nodes nodes;
  Network::Result watched;
  std::vector<double> pooled;
  double mean_degree = 0;
};

absl::StatusOr<Trial> RunOnSample(const GraphModel& model,
                                  const Network& network, int n, size_t index,
                                  uint64_t seed, const Context& parent) {
  Context context(&parent);
  // The same stream at each size, so that the graphs share their first nodes.
  ASSIGN_OR_RETURN(
      SampledGraph sample,
      SampleGraph(model, n, seed, absl::StrCat("limit ", index), context));
  ASSIGN_OR_RETURN(const Graph graph,
                   Graph::Make("graph", std::move(sample.edges), {}, context));
  ASSIGN_OR_RETURN(const double alpha, model.Sparsity(n));
  ASSIGN_OR_RETURN(const auto space, Space::Of(graph, alpha, context));
  ASSIGN_OR_RETURN(const Network::Result result,
                   network.Run(*space, model.SignalAt(sample.nodes), context));
  const std::vector<uint32_t> rows = FirstRows(n);
  return Trial{Gather(sample.nodes, rows),
               {Gather(result.hidden, rows), Gather(result.output, rows)},
               space->Pool(result.output),
               static_cast<double>(graph.arcs()) / n};
}

struct Limit {
  Matrix<double> output;  // At the watched nodes.
  std::vector<double> pooled;
  bool exact;
};

absl::StatusOr<Limit> RunOnModel(const GraphModel& model,
                                 const Network& network, size_t points,
                                 const Nodes& watched, const Context& context) {
  const Quadrature rule = model.Integrate(points, true);
  Nodes all = Join(rule.nodes, watched);
  Matrix<double> signal = model.SignalAt(all);
  // Far below the error of any quadrature.
  const auto space = Space::Of(model, std::move(all), rule.weights, 1e-9);
  ASSIGN_OR_RETURN(const Network::Result result,
                   network.Run(*space, std::move(signal), context));
  Limit limit{{watched.size(), result.output.columns()},
              space->Pool(result.output),
              rule.exact};
  std::copy_n(result.output.row(rule.weights.size()),
              limit.output.values().size(), limit.output.row(0));
  return limit;
}

// Mean squared errors: a row for each graph, and a column for each size.
struct Errors {
  Errors(const std::vector<std::vector<Trial>>& trials, const Limit& limit)
      : nodes(trials[0].size(), trials.size()),
        pooled(trials[0].size(), trials.size()) {
    const size_t watched = trials.back()[0].nodes.size();
    for (size_t s = 0; s < trials.size(); ++s) {
      for (size_t g = 0; g < trials[s].size(); ++g) {
        const Trial& trial = trials[s][g];
        nodes(g, s) = SquaredGap(trial.watched.output.values(),
                                 limit.output.row(g * watched)) /
                      static_cast<double>(trial.nodes.size());
        pooled(g, s) = SquaredGap(trial.pooled, limit.pooled.data());
      }
    }
  }

  Matrix<double> nodes;
  Matrix<double> pooled;
};

// Of each column, without one row if that is given.
std::vector<double> RootMeans(const Matrix<double>& squares,
                              std::optional<size_t> without = {}) {
  std::vector<double> means(squares.columns());
  const auto count = static_cast<double>(squares.rows() - (without ? 1 : 0));
  for (size_t s = 0; s < means.size(); ++s) {
    for (size_t g = 0; g < squares.rows(); ++g)
      means[s] += g == without ? 0 : squares(g, s) / count;
    means[s] = means[s] > 1e-26 ? std::sqrt(means[s]) : 0;
  }
  return means;
}

// By the jackknife.
std::optional<double> SlopeMargin(std::span<const double> sizes,
                                  const Matrix<double>& squares, double slope) {
  const auto count = static_cast<double>(squares.rows());
  double sum = 0;
  for (size_t g = 0; g < squares.rows(); ++g) {
    const std::optional<double> other = LogSlope(sizes, RootMeans(squares, g));
    if (!other) return std::nullopt;
    sum += (*other - slope) * (*other - slope);
  }
  return StudentWidth(count - 1, 0.95) * std::sqrt(sum * (count - 1) / count);
}

// Fits on the even graphs and tests on the odd ones, and then the reverse.
absl::StatusOr<double> BlockAccuracy(const std::vector<Trial>& trials,
                                     size_t blocks, const Context& context) {
  std::vector<double> seen(blocks);
  std::vector<double> right(blocks);
  for (const size_t half : {0, 1}) {
    const size_t count = (trials.size() + 1 - half) / 2;
    const Matrix<double>& first = trials[0].watched.hidden;
    Matrix<double> x(count * first.rows(), first.columns());
    std::vector<int32_t> labels;
    for (size_t g = half; g < trials.size(); g += 2) {
      std::ranges::copy(trials[g].watched.hidden.values(),
                        x.row(labels.size()));
      std::ranges::copy(trials[g].nodes.blocks, std::back_inserter(labels));
    }
    ASSIGN_OR_RETURN(
        const Discriminant readout,
        Discriminant::Fit(std::move(x), labels, blocks,
                          {.standardize = true, .balanced = true}, context));
    for (size_t g = 1 - half; g < trials.size(); g += 2) {
      for (size_t i = 0; i < first.rows(); ++i) {
        const int32_t block = trials[g].nodes.blocks[i];
        ++seen[block];
        right[block] +=
            readout.Predict(trials[g].watched.hidden.row(i)) == block ? 1 : 0;
      }
    }
  }
  double sum = 0;
  for (size_t b = 0; b < blocks; ++b) sum += right[b] / std::max(seen[b], 1.0);
  return sum / static_cast<double>(blocks - std::ranges::count(seen, 0));
}

absl::StatusOr<std::optional<double>> PredictedSlope(
    const GraphModel& model, const NetworkOptions& network,
    std::span<const double> sizes, Context& context) {
  const GraphModelOptions& options = model.options();
  const bool constant_degree =
      options.regime == Regime::kSparse || options.decay == 1;
  const char* failure =
      constant_degree
          ? "the mean degree does not grow with n, so the network does not "
            "converge"
      : network.structural && network.hops == 1
          ? "one hop gives the network zeros and ones in place of the kernel, "
            "so it need not converge"
      : network.structural && !model.dense()
          ? "two hops estimate the kernel at this rate in dense graphs only"
      : !network.structural && !model.DegreesBoundedBelow()
          ? "the model's degrees come arbitrarily near to 0"
          : nullptr;
  if (failure != nullptr) {
    context.Warn("no_predicted_slope",
                 absl::StrCat("no rate is predicted: ", failure));
    return std::nullopt;
  }
  std::vector<double> rates;
  for (const double n : sizes) {
    ASSIGN_OR_RETURN(const double alpha, model.Sparsity(static_cast<int>(n)));
    rates.push_back(1 / std::sqrt(alpha * n));
  }
  return LogSlope(sizes, rates);
}

absl::Status Check(const GraphModel& model, const NetworkOptions& network,
                   const LimitOptions& options, const Context& context) {
  constexpr double kMaxWork = 1e15;
  RETURN_IF_ERROR(CheckBetween("num_graphs", options.graphs, 2, 256));
  if (model.options().scale * model.highest() == 0)
    return Invalid(model.name(), ": has no edges");
  RETURN_IF_ERROR(CheckAscending("sizes", options.sizes, 2, kMaxRows));
  double work = 0;
  for (const int n : options.sizes) {
    ASSIGN_OR_RETURN(const double density, ExpectedDensity(model, n, context));
    work += (density * n + network.width) * n * (network.structural ? n : 1);
  }
  work *= 1.0 * options.graphs * network.width * network.layers *
          (network.order + 1);
  if (work > kMaxWork)
    return TooLarge("sizes: this needs about ", work,
                    " multiplications, and the limit is ", kMaxWork);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Convergence> GnnLimit(const GraphModel& model,
                                     const Network& network,
                                     const LimitOptions& options,
                                     Context& context) {
  RETURN_IF_ERROR(Check(model, network.options(), options, context));
  const size_t graphs = options.graphs;
  Convergence result;
  std::vector<std::vector<Trial>> trials;
  for (const int n : options.sizes) {
    std::vector<Trial>& own = trials.emplace_back(graphs);
    RETURN_IF_ERROR(context.ParallelTry(graphs, [&](size_t g) -> absl::Status {
      ASSIGN_OR_RETURN(
          own[g], RunOnSample(model, network, n, g, options.seed, context));
      return absl::OkStatus();
    }));
    double& degree = result.mean_degrees.emplace_back();
    for (const Trial& trial : own) degree += trial.mean_degree / options.graphs;
    if (model.blocks() < 2 || model.blocks() > 64) continue;
    ASSIGN_OR_RETURN(result.block_accuracy.emplace_back(),
                     BlockAccuracy(own, model.blocks(), context));
  }

  // The quadrature is doubled until that changes far less than the errors.
  Nodes watched;
  for (const Trial& trial : trials.back()) watched = Join(watched, trial.nodes);
  const bool structural = network.options().structural;
  size_t points = structural ? 64 : 512;
  absl::StatusOr<Limit> first;
  std::optional<absl::StatusOr<Limit>> second;
  Context::Fork(
      [&] { first = RunOnModel(model, network, points, watched, context); },
      [&] {
        if (!model.Integrate(1, true).exact)
          second = RunOnModel(model, network, 2 * points, watched, context);
      });
  ASSIGN_OR_RETURN(Limit limit, std::move(first));
  const auto share = [&] {
    return result.quadrature_error /
           std::ranges::min(RootMeans(Errors(trials, limit).nodes));
  };
  while (!limit.exact && points < (structural ? 1024 : 16384)) {
    points *= 2;
    if (!second) second = RunOnModel(model, network, points, watched, context);
    ASSIGN_OR_RETURN(Limit finer, *std::exchange(second, std::nullopt));
    result.quadrature_error =
        std::sqrt(SquaredGap(finer.output.values(), limit.output.row(0)) /
                  static_cast<double>(watched.size()));
    limit = std::move(finer);
    if (!(share() > 0.2)) break;
  }

  const Errors errors(trials, limit);
  const std::vector<double> sizes(options.sizes.begin(), options.sizes.end());
  result.errors = RootMeans(errors.nodes);
  result.pooled_errors = RootMeans(errors.pooled);
  if (share() > 0.5 && result.quadrature_error > 1e-12) {
    context.Warn("coarse_quadrature",
                 absl::StrCat("no slope is given: the limit is known only to ",
                              result.quadrature_error,
                              ", since the kernel is narrow for its space"));
  } else if (const auto slope = LogSlope(sizes, result.errors)) {
    result.slope = slope;
    result.slope_margin = SlopeMargin(sizes, errors.nodes, *result.slope);
    result.pooled_slope = LogSlope(sizes, result.pooled_errors);
  }
  ASSIGN_OR_RETURN(result.predicted_slope,
                   PredictedSlope(model, network.options(), sizes, context));
  result.pooled_limit = limit.pooled;
  Trial& shown = trials.back()[0];
  result.limit = Gather(limit.output, FirstRows(shown.nodes.size()));
  result.output = std::move(shown.watched.output);
  result.nodes = std::move(shown.nodes);
  return result;
}

}  // namespace graphinfo
