#include "core/comparison/walk_entropy.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/special.h"

namespace graphinfo {
namespace {

constexpr double kMaxArcVisits = 2e10;
constexpr size_t kMostEliminated = 2500;

// Of a directed graph. Nodes without edges are no part of the walk.
absl::Status CheckAllReachable(const Graph& graph) {
  std::vector<std::vector<uint32_t>> ways[2] = {
      std::vector<std::vector<uint32_t>>(graph.size()),
      std::vector<std::vector<uint32_t>>(graph.size())};
  uint32_t start = 0;
  for (uint32_t node = 0; node < graph.size(); ++node) {
    for (const uint32_t target : graph.Neighbors(node)) {
      ways[0][start = node].push_back(target);
      ways[1][target].push_back(node);
    }
  }
  for (const bool backwards : {false, true}) {
    std::vector<bool> seen(graph.size());
    seen[start] = true;
    for (std::vector<uint32_t> open = {start}; !open.empty();) {
      const uint32_t node = open.back();
      open.pop_back();
      for (const uint32_t next : ways[backwards ? 1 : 0][node]) {
        if (!seen[next]) open.push_back(next);
        seen[next] = true;
      }
    }
    for (uint32_t node = 0; node < graph.size(); ++node) {
      if (seen[node] || (ways[0][node].empty() && ways[1][node].empty()))
        continue;
      return Invalid(graph.name(), ": is directed, and no path leads from \"",
                     graph.id(backwards ? node : start), "\" to \"",
                     graph.id(backwards ? start : node),
                     "\", so a walk has no long run over all of it; set "
                     "directed to false to ignore the ways");
    }
  }
  return absl::OkStatus();
}

// Takes the nodes out one by one, passing on what flowed through each
// (Grassmann, Taksar and Heyman). It never subtracts, so a weak link does no
// harm.
absl::Status Eliminate(const Graph& graph, std::span<const double> degrees,
                       std::vector<double>& shares, const Context& context) {
  const size_t n = graph.size();
  auto steps = Matrix<double>::Zeros(n, n);
  for (size_t i = 0; i < n; ++i)
    graph.EachArc(i, [&](uint32_t j, double weight) {
      steps(i, j) = weight / degrees[i];
    });
  size_t first = 0;
  while (degrees[first] == 0) ++first;
  for (size_t k = n - 1; k > first; --k) {
    const double* last = steps.row(k);
    const double leaving = std::accumulate(last, last + k, 0.0);
    RETURN_IF_ERROR(context.ParallelEach(k, k / 8 + 1, [&](size_t i) {
      double* row = steps.row(i);
      if (row[k] == 0) return;
      const double share = row[k] /= leaving;
      for (size_t j = 0; j < k; ++j) row[j] += share * last[j];
    }));
  }
  std::ranges::fill(shares, 0);
  shares[first] = 1;
  for (size_t i = first; i < n; ++i) {
    for (size_t k = i + 1; k < n; ++k) shares[k] += shares[i] * steps(i, k);
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  if (std::isfinite(total)) return absl::OkStatus();
  return Invalid(graph.name(),
                 ": the walk's shares are too uneven for double precision");
}

// Half of each step stays put, or a cycle would never settle.
absl::Status Settle(const Graph& graph, std::span<const double> degrees,
                    std::vector<double>& shares, const Context& context) {
  std::vector<double> next(graph.size());
  const bool small = graph.size() <= kMostEliminated;
  const auto most = static_cast<size_t>(
      (small ? std::pow(graph.size(), 3) / 30 : kMaxArcVisits) /
      static_cast<double>(graph.edges() + graph.size() + 1000));
  for (size_t round = 0; round < most; ++round) {
    std::ranges::fill(next, 0);
    RETURN_IF_ERROR(context.SerialEach(graph.size(), 16, [&](size_t node) {
      next[node] += shares[node] / 2;
      graph.EachArc(node, [&](uint32_t target, double weight) {
        next[target] += shares[node] / 2 * (weight / degrees[node]);
      });
    }));
    shares.swap(next);
    if (context.Sum(graph.size(), [&](size_t node) {
          return std::abs(shares[node] - next[node]);
        }) < 1e-14)
      return context.status();
  }
  if (small) return Eliminate(graph, degrees, shares, context);
  return TooLarge(graph.name(),
                  ": the walk did not settle within the limit of ", most,
                  " steps");
}

// The mean of term(node, its share of the long run, its degree).
absl::StatusOr<double> LongRunMean(
    const Graph& graph, absl::FunctionRef<double(size_t, double, double)> term,
    const Context& context) {
  RETURN_IF_ERROR(graph.CheckNoNegativeWeights());
  if (graph.edges() == 0)
    return Invalid(graph.name(), ": has no edges, so there is no walk");
  const std::vector<double> degrees = graph.Degrees();
  const double volume = std::accumulate(degrees.begin(), degrees.end(), 0.0);
  std::vector<double> shares = degrees;
  for (double& share : shares) share /= volume;
  if (graph.directed()) {
    RETURN_IF_ERROR(CheckAllReachable(graph));
    RETURN_IF_ERROR(Settle(graph, degrees, shares, context));
  }
  const double entropy = context.Sum(graph.size(), [&](size_t node) {
    return shares[node] > 0
               ? shares[node] * term(node, shares[node], degrees[node])
               : 0;
  });
  RETURN_IF_ERROR(context.status());
  return entropy;
}

}  // namespace

absl::StatusOr<double> RandomWalkEntropy(const Graph& graph,
                                         const Context& context) {
  return LongRunMean(
      graph, [](size_t, double share, double) { return -std::log(share); },
      context);
}

absl::StatusOr<double> WalkEntropyRate(const Graph& graph,
                                       const Context& context) {
  const auto of_step = [&](size_t node, double, double degree) {
    if (!graph.weighted()) return std::log(degree);
    double entropy = 0;
    graph.EachArc(node, [&](uint32_t, double weight) {
      entropy += Surprise(weight / degree);
    });
    return entropy;
  };
  return LongRunMean(graph, of_step, context);
}

}  // namespace graphinfo
