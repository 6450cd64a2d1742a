#include "core/comparison/graph_points.h"

#include <algorithm>
#include <cmath>

#include "core/base/checks.h"
#include "core/base/columns.h"
#include "core/base/random.h"
#include "core/base/special.h"
#include "core/comparison/embedding.h"
#include "core/information/unpaired_graphs.h"

namespace graphinfo {

absl::Status GraphInformationOptions::Check() const {
  RETURN_IF_ERROR(
      CheckBetween("dimensions", dimensions.value_or(1), 1, kMostDimensions));
  RETURN_IF_ERROR(CheckBetween("k", k, 1, 100));
  RETURN_IF_ERROR(CheckBetween("permutations", permutations, 19, 100'000));
  if (alpha > 0 && alpha < 2) return absl::OkStatus();
  return Invalid("alpha: is ", alpha, "; it must be above 0 and below 2");
}

int GraphInformationOptions::NeighborsFor(size_t points) const {
  return static_cast<int>(std::clamp<size_t>(points / 3, 1, k));
}

absl::StatusOr<GraphPoints> GraphPoints::Of(const Graph& graph,
                                            std::span<const uint32_t> order,
                                            std::optional<int> dimensions,
                                            uint64_t seed,
                                            const Context& context) {
  RETURN_IF_ERROR(graph.CheckUndirected());
  const size_t n = graph.size();
  const size_t most = MostDimensions(graph);
  if (most == 0) return GraphPoints{Matrix<double>(n, 0)};
  if (dimensions) dimensions = std::min<size_t>(*dimensions, most);
  ASSIGN_OR_RETURN(
      GraphEmbedding embedding,
      EmbedGraph(graph.Permuted(order), {.dimensions = dimensions}, context));
  Matrix<double>& x = embedding.coordinates;
  double squares = 0;
  for (size_t k = 0; k < x.columns(); ++k) {
    double sum = 0;
    for (size_t i = 0; i < n; ++i) sum += x(i, k);
    for (size_t i = 0; i < n; ++i) {
      x(i, k) -= sum / static_cast<double>(n);
      if (k < EmbedOptions::kUsualDimensions) squares += x(i, k) * x(i, k);
    }
  }
  const double scale = std::sqrt(static_cast<double>(n) / squares);
  QuickStream random({seed, "graph points"});
  for (double& entry : x.values())
    entry = scale * entry + 2e-6 * (random.Uniform() - 0.5);
  const bool arbitrary = embedding.arbitrary();
  return GraphPoints{std::move(x), arbitrary};
}

absl::StatusOr<double> PairInformation(const Points& x, const Points& y,
                                       const GraphInformationOptions& options,
                                       const Context& context) {
  if (x.dimensions() == 0 || y.dimensions() == 0) return 0;
  const int k = options.NeighborsFor(x.size());
  ASSIGN_OR_RETURN(const Matrix<double> both, Beside({x, y}, context));
  if (options.reference == CopulaReference::kIndependent)
    return CopulaInformation(both, {0, x.dimensions(), y.dimensions()},
                             options.alpha, k, options.seed, context);
  double information = 0;
  for (int part = 0; const Points& table : {x, y, Points(both)}) {
    ASSIGN_OR_RETURN(
        const double entropy,
        CopulaEntropy(table, options.alpha, k, options.seed, context));
    information += part++ < 2 ? entropy : -entropy;
  }
  return information;
}

EdgeInformation::EdgeInformation(const Graph& graph, const Graph& other,
                                 std::span<const uint32_t> partners) {
  std::vector<bool> matched(other.size());
  double nodes = 0;
  double first = 0;
  double second = 0;
  double both = 0;
  for (uint32_t i = 0; i < graph.size(); ++i) {
    if (partners[i] == kUnmatched) continue;
    ++nodes;
    matched[partners[i]] = true;
    for (const uint32_t j : graph.Neighbors(i)) {
      if (j >= i || partners[j] == kUnmatched) continue;
      ++first;
      if (other.Weight(partners[i], partners[j]) != 0) ++both;
    }
  }
  for (uint32_t i = 0; i < other.size(); ++i) {
    for (const uint32_t j : other.Neighbors(i))
      second += j < i && matched[i] && matched[j] ? 1 : 0;
  }
  const double pairs = std::max(nodes * (nodes - 1) / 2, 1.0);
  const auto entropy = [&](std::initializer_list<double> counts) {
    double sum = 0;
    for (const double count : counts) sum += Surprise(count / pairs);
    return sum;
  };
  const double one = entropy({first, pairs - first});
  const double two = entropy({second, pairs - second});
  value = std::max(0.0, one + two -
                            entropy({both, first - both, second - both,
                                     pairs - first - second + both}));
  if (both * pairs > first * second)
    scaled = std::min(value / std::sqrt(one * two), 1.0);
}

}  // namespace graphinfo
