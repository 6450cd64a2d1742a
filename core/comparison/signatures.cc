#include "core/comparison/signatures.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/checks.h"
#include "core/base/special.h"
#include "core/graph/canonical.h"
#include "core/graph/spectrum.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/products.h"
#include "core/linalg/quadrature.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

constexpr size_t kTimes = 256;
constexpr Operator kNormalized = Operator::kNormalizedLaplacian;

double TimeAt(size_t t) {
  return std::pow(10, 4 * static_cast<double>(t) / (kTimes - 1) - 2);
}

// Rules whose mean is the spectrum.
absl::StatusOr<std::vector<SpectralRule>> RulesOf(const Graph& graph,
                                                  uint64_t seed,
                                                  const Context& context) {
  if (graph.size() <= HeatTrace::kMostExact) {
    ASSIGN_OR_RETURN(std::vector<double> values,
                     Spectrum(graph, kNormalized, context));
    return std::vector<SpectralRule>{
        {std::move(values), std::vector<double>(graph.size(), 1)}};
  }
  constexpr size_t kSteps = 32;  // Enough for exp(-100 x) from 0 to 2.
  RETURN_IF_ERROR(graph.CheckUndirected());
  // So that relabelled copies meet the same probes.
  ASSIGN_OR_RETURN(const SparseMatrix<double> adjacency,
                   MakeOperator<double>(graph, Operator::kAdjacency, context));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order,
                   CanonicalOrder(adjacency, context));
  const Graph ordered = graph.Permuted(order);
  ASSIGN_OR_RETURN(const SparseMatrix<float> laplacian,
                   MakeOperator<float>(ordered, kNormalized, context));
  const std::vector<double> bottom = NullVector(ordered, kNormalized);
  const size_t probes = std::clamp<size_t>(
      200'000'000 / (graph.arcs() + 4 * graph.size()), 16, 1024);
  std::vector<SpectralRule> rules;
  while (rules.size() < probes) {
    TraceProbes quadrature(laplacian, bottom, 0,
                           {seed, "probes", rules.size()});
    while (quadrature.steps() < kSteps)
      RETURN_IF_ERROR(quadrature.Step(context));
    for (size_t p = 0; p < TraceProbes::kProbes; ++p) {
      ASSIGN_OR_RETURN(rules.emplace_back(), quadrature.Rule(p, false));
    }
  }
  return rules;
}

// Each of `absent` more nodes adds an eigenvalue 1.
double GibbsTrace(const GibbsState& state, size_t absent) {
  return std::reduce(state.eigenvalues.begin(), state.eigenvalues.end(),
                     static_cast<double>(absent));
}

}  // namespace

absl::StatusOr<HeatTrace> HeatTrace::Of(const Graph& graph, HeatScale scale,
                                        uint64_t seed, const Context& context) {
  if (graph.size() == 0) return Invalid(graph.name(), ": has no nodes");
  ASSIGN_OR_RETURN(const std::vector<SpectralRule> rules,
                   RulesOf(graph, seed, context));
  const auto n = static_cast<double>(graph.size());
  const auto count = static_cast<double>(rules.size());
  HeatTrace trace;
  std::vector<double> sums(rules.size());
  std::vector<double> heat;
  for (size_t t = 0; t < kTimes; ++t) {
    const double time = TimeAt(t);
    const double unit = scale == HeatScale::kNone ? 1
                        : scale == HeatScale::kEmpty || n == 1
                            ? n
                            : 1 + (n - 1) * std::exp(-time * n / (n - 1));
    for (size_t r = 0; r < rules.size(); ++r) {
      heat = rules[r].values;
      for (double& value : heat) value *= -time;
      Exp(heat);
      sums[r] = Dot(heat, rules[r].weights) / unit;
    }
    trace.values.push_back(std::reduce(sums.begin(), sums.end()) / count);
    for (const double sum : sums)
      trace.error += std::pow(sum - trace.values.back(), 2);
  }
  trace.error = count > 1 ? std::sqrt(trace.error / count / (count - 1)) : 0;
  return trace;
}

double EuclideanDistance(std::span<const double> a, std::span<const double> b) {
  if (a.size() < b.size()) std::swap(a, b);
  const size_t extra = a.size() - b.size();
  double sum = Dot(a.first(extra), a.first(extra));
  for (size_t k = 0; k < b.size(); ++k)
    sum += (a[extra + k] - b[k]) * (a[extra + k] - b[k]);
  return std::sqrt(sum);
}

std::vector<double> DegreeShares(const Graph& graph) {
  std::vector<size_t> degrees(graph.size());
  for (size_t i = 0; i < graph.size(); ++i) {
    degrees[i] += graph.Neighbors(i).size();
    if (!graph.directed()) continue;
    for (const uint32_t j : graph.Neighbors(i)) ++degrees[j];
  }
  if (degrees.empty()) return {1};
  std::vector<double> shares(std::ranges::max(degrees) + 1);
  for (const size_t degree : degrees) ++shares[degree];
  for (double& share : shares) share /= static_cast<double>(graph.size());
  return shares;
}

double JensenShannon(std::span<const double> p, std::span<const double> q) {
  double sum = 0;
  for (size_t k = 0; k < std::max(p.size(), q.size()); ++k) {
    const double a = k < p.size() ? p[k] : 0;
    const double b = k < q.size() ? q[k] : 0;
    sum += Surprise((a + b) / 2) - (Surprise(a) + Surprise(b)) / 2;
  }
  return std::clamp(sum / std::numbers::ln2, 0.0, 1.0);
}

double HammingDistance(const Graph& graph, const Graph& other,
                       const NodeUnion& nodes) {
  // In arcs, of which a loop of an undirected graph counts as two.
  const bool directed = graph.directed() || other.directed();
  const double loop = directed ? 1 : 2;
  auto differing =
      static_cast<double>(graph.arcs() + other.arcs()) +
      (loop - 1) * static_cast<double>(graph.loops() + other.loops());
  for (size_t i = 0; i < other.size(); ++i) {
    if (nodes.of_other[i] >= graph.size()) continue;
    for (const uint32_t j : other.Neighbors(i)) {
      if (graph.Weight(nodes.of_other[i], nodes.of_other[j]) != 0)
        differing -= i == j ? 2 * loop : 2;
    }
  }
  const auto n = static_cast<double>(nodes.size);
  const bool loops = graph.loops() + other.loops() > 0;
  return differing / std::max(n * (n - 1 + (loops ? loop : 0)), 1.0);
}

absl::StatusOr<GibbsState> GibbsState::Of(const Graph& graph, double beta,
                                          const Context& context) {
  RETURN_IF_ERROR(CheckFinite("beta", beta, 0));
  RETURN_IF_ERROR(graph.CheckUndirected());
  ASSIGN_OR_RETURN(const SparseMatrix<double> laplacian,
                   MakeOperator<double>(graph, Operator::kLaplacian, context));
  ASSIGN_OR_RETURN(Eigenpairs<double> pairs,
                   SymmetricEigenpairs(Dense(laplacian)));
  const size_t n = graph.size();
  for (size_t k = 0; k < n; ++k) {
    // Rounding must not cool the eigenvalues 0, however large beta is.
    const double value =
        pairs.values[k] < 1e-13 * pairs.values.back() ? 0 : pairs.values[k];
    const double root = std::exp(-std::min(beta * value, 200.0) / 2);
    pairs.values[k] = value;
    for (size_t i = 0; i < n; ++i) pairs.vectors(k, i) *= root;
  }
  for (double& value : pairs.values) value = std::exp(-beta * value);
  GibbsState state{Matrix<double>(n, n), std::move(pairs.values)};
  RETURN_IF_ERROR(Multiply<double>(Factor<double>(pairs.vectors).Transposed(),
                                   pairs.vectors, state.matrix.row(0),
                                   context));
  return state;
}

absl::StatusOr<double> QuantumJensenShannon(const GibbsState& graph,
                                            const GibbsState& other,
                                            const NodeUnion& nodes) {
  auto mean = Matrix<double>::Zeros(nodes.size, nodes.size);
  double divergence = 0;
  for (const bool second : {false, true}) {
    const GibbsState& state = second ? other : graph;
    const size_t n = state.matrix.rows();
    const double trace = GibbsTrace(state, nodes.size - n);
    const auto place = [&](size_t i) { return second ? nodes.of_other[i] : i; };
    for (size_t i = 0; i < nodes.size; ++i) mean(i, i) += 0.5 / trace;
    for (size_t i = 0; i < n; ++i) {
      for (size_t j = 0; j < n; ++j)
        mean(place(i), place(j)) +=
            0.5 * (state.matrix(i, j) - (i == j ? 1 : 0)) / trace;
    }
    divergence -= static_cast<double>(nodes.size - n) * Surprise(1 / trace) / 2;
    for (const double value : state.eigenvalues)
      divergence -= Surprise(value / trace) / 2;
  }
  ASSIGN_OR_RETURN(const std::vector<double> values,
                   SymmetricEigenvalues(std::move(mean)));
  for (const double value : values) divergence += Surprise(value);
  // The root would make much of rounding.
  return divergence < 1e-13 ? 0 : std::sqrt(divergence / std::numbers::ln2);
}

}  // namespace graphinfo
