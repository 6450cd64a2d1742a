#include "core/gcn/population.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/checks.h"
#include "core/graph/operators.h"
#include "core/linalg/vectors.h"
#include "core/models/edge_sampler.h"

namespace graphinfo {
namespace {

using Visit = absl::FunctionRef<absl::Status(const Adjacency&, const Walk&)>;

constexpr int kLeastGraphs = 4;

absl::Status WithWalk(const Adjacency& graph, Visit visit) {
  ASSIGN_OR_RETURN(const Walk walk, Walk::Make(graph.multiply, graph.size));
  return visit(graph, walk);
}

absl::Status WithGraph(const Graph& graph, const Context& context,
                       Visit visit) {
  ASSIGN_OR_RETURN(const SparseMatrix<double> matrix,
                   MakeOperator<double>(graph, Operator::kAdjacency, context));
  const auto multiply = [&](const double* x, double* y) {
    return Multiply(matrix, x, 1, y, context);
  };
  const auto write_row = [&](size_t node, float* row) {
    graph.EachArc(node, [&](uint32_t target, double weight) {
      row[target] = static_cast<float>(weight);
    });
  };
  return WithWalk(
      {graph.size(), static_cast<double>(graph.arcs()), multiply, write_row},
      visit);
}

absl::Status WithGraph(const BitGraph& graph, const Context& context,
                       Visit visit) {
  const size_t n = graph.size();
  const auto multiply = [&](const double* x, double* y) {
    graph.Multiply(x, y);
    return context.status();
  };
  const auto write_row = [&](size_t node, float* row) {
    for (size_t j = 0; j < n; ++j)
      row[j] = static_cast<float>((graph.word(node, j / 64) >> (j % 64)) & 1);
  };
  return WithWalk({n, static_cast<double>(n * n) / 8, multiply, write_row},
                  visit);
}

}  // namespace

absl::StatusOr<Population> Population::Of(const GraphModel& model, int n,
                                          int count, bool shuffled,
                                          uint64_t seed,
                                          const Context& context) {
  RETURN_IF_ERROR(CheckBetween("n", n, 2, kMaxRows));
  RETURN_IF_ERROR(CheckBetween("num_graphs", count, kLeastGraphs, 100'000));
  if (model.options().scale * model.highest() == 0)
    return Invalid(model.name(), ": has no edges");
  ASSIGN_OR_RETURN(const double density, ExpectedDensity(model, n, context));
  Population population;
  population.name_ = model.name();
  population.count_ = count;
  population.fewest_nodes_ = population.most_nodes_ = n;
  population.model_ = &model;
  population.dense_ = density > kDense;
  population.shuffled_ = shuffled;
  population.seed_ = seed;
  return population;
}

absl::StatusOr<Population> Population::Of(std::string name,
                                          std::span<const Graph> graphs) {
  if (graphs.size() < kLeastGraphs)
    return Invalid(name, ": has ", graphs.size(), " graphs; at least ",
                   kLeastGraphs, " are needed");
  Population population;
  population.fewest_nodes_ = graphs[0].size();
  for (const Graph& graph : graphs) {
    RETURN_IF_ERROR(graph.CheckUndirected());
    RETURN_IF_ERROR(graph.CheckNoNegativeWeights());
    if (graph.size() == 0) return Invalid(graph.name(), ": has no nodes");
    population.fewest_nodes_ = std::min(population.fewest_nodes_, graph.size());
    population.most_nodes_ = std::max(population.most_nodes_, graph.size());
  }
  population.name_ = std::move(name);
  population.count_ = graphs.size();
  population.graphs_ = graphs;
  return population;
}

absl::Status Population::With(size_t index, const Context& context,
                              Visit visit) const {
  if (model_ == nullptr) return WithGraph(graphs_[index], context, visit);
  const auto n = static_cast<int>(most_nodes_);
  const std::string stream = absl::StrCat(name_, " ", index);
  if (dense_) {
    ASSIGN_OR_RETURN(
        const BitGraph graph,
        SampleDenseGraph(*model_, n, !shuffled_, seed_, stream, context));
    return WithGraph(graph, context, visit);
  }
  ASSIGN_OR_RETURN(SampledGraph sample,
                   SampleGraph(*model_, n, seed_, stream, context));
  Context own(&context);
  ASSIGN_OR_RETURN(const Graph graph,
                   Graph::Make(name_, std::move(sample.edges), {}, own));
  return WithGraph(graph, context, visit);
}

// The limit is the same walk, on the weighted graph w_a W_ab w_b of the
// quadrature's points.
absl::StatusOr<std::optional<PopulationLimit>> Population::Limit(
    std::span<const int> depths, const Context& context) const {
  if (model_ == nullptr) return std::nullopt;
  const Quadrature rule =
      model_->Integrate(model_->radial() ? 4096 : 1024, false);
  const std::vector<double>& w = rule.weights;
  const size_t m = w.size();
  Matrix<double> kernel(m, m);
  RETURN_IF_ERROR(context.ParallelEach(m, m, [&](size_t a) {
    model_->KernelRow(rule.nodes, a, rule.nodes, 0, {kernel.row(a), m});
    for (size_t b = 0; b < m; ++b) kernel(a, b) *= w[a] * w[b];
  }));
  const auto multiply = [&](const double* x, double* y) {
    return context.ParallelEach(
        m, m / 8, [&](size_t a) { y[a] = Dot({kernel.row(a), m}, {x, m}); });
  };
  ASSIGN_OR_RETURN(const Walk walk, Walk::Make(multiply, m));
  const double mean =
      std::accumulate(walk.degrees().begin(), walk.degrees().end(), 0.0);
  constexpr double kLeastNeighbors = 50;
  if (mean == 0 ||
      (model_->radial() && mean * static_cast<double>(m) < kLeastNeighbors))
    return std::nullopt;

  const auto n = static_cast<double>(most_nodes_);
  ASSIGN_OR_RETURN(const double alpha, model_->Sparsity(static_cast<int>(n)));
  std::vector<double> values(m);
  double variance = 0;
  for (size_t a = 0; a < m; ++a) {
    const double degree = walk.degrees()[a] / w[a];
    values[a] = degree / mean;
    variance += w[a] * n * alpha * degree * std::max(0.0, 1 - alpha * degree);
  }
  PopulationLimit limit{
      {values, w}, {}, std::sqrt(variance) / (n * n * alpha * mean)};
  RETURN_IF_ERROR(
      walk.Spread(w, depths, [&](size_t, std::span<const double> h) {
        for (size_t a = 0; a < m; ++a) values[a] = h[a] / w[a];
        limit.embeddings.emplace_back(values, w);
      }));
  return limit;
}

}  // namespace graphinfo
