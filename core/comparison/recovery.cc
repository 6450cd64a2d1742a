#include "core/comparison/recovery.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/base/checks.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/products.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

// Components lie in subspaces at right angles.
std::vector<std::vector<uint32_t>> Parts(const Matrix<double>& gram) {
  std::vector<std::vector<uint32_t>> parts;
  std::vector<bool> seen(gram.rows());
  for (uint32_t start = 0; start < gram.rows(); ++start) {
    if (seen[start]) continue;
    seen[start] = true;
    std::vector<uint32_t>& part = parts.emplace_back(1, start);
    for (size_t next = 0; next < part.size(); ++next) {
      const uint32_t i = part[next];
      for (uint32_t j = 0; j < gram.rows(); ++j) {
        if (seen[j] ||
            std::abs(gram(i, j)) <= 1e-9 * std::sqrt(gram(i, i) * gram(j, j)))
          continue;
        seen[j] = true;
        part.push_back(j);
      }
    }
    std::ranges::sort(part);
  }
  return parts;
}

// Seen from one node, the Gram matrix of the others is the inverse of their
// rows and columns of L / vol. False if the result is no Laplacian.
bool AddEdges(const Matrix<double>& gram, std::span<const uint32_t> part,
              RecoveredGraph& graph) {
  const size_t last = part.size() - 1;
  if (last == 0) return true;
  Matrix<double> seen(last, last);
  auto laplacian = Matrix<double>::Zeros(last, last);
  for (size_t a = 0; a < last; ++a) {
    laplacian(a, a) = 1;
    for (size_t b = 0; b < last; ++b)
      seen(a, b) = gram(part[a], part[b]) - gram(part[a], part[last]) -
                   gram(part[last], part[b]) + gram(part[last], part[last]);
  }
  if (!SolvePositive(std::move(seen), laplacian)) return false;
  std::vector<double> weights;
  for (size_t a = 0; a < last; ++a) {
    for (size_t b = a + 1; b < last; ++b) weights.push_back(-laplacian(a, b));
    weights.push_back(std::reduce(laplacian.row(a), laplacian.row(a + 1)));
  }
  // A true weight is never negative, so those show what rounding has done.
  const auto [least, most] = std::ranges::minmax(weights);
  if (!(least > -1e-3 * most)) return false;
  const double* weight = weights.data();
  for (size_t a = 0; a < last; ++a) {
    for (size_t b = a + 1; b <= last; ++b, ++weight) {
      if (*weight < std::max(1e-9 * most, -10 * least)) continue;
      graph.ends.push_back(static_cast<int32_t>(part[a]));
      graph.ends.push_back(static_cast<int32_t>(part[b]));
      graph.weights.push_back(*weight / most);
    }
  }
  return true;
}

absl::StatusOr<RecoveredGraph> Estimate(const Points& x, int edges,
                                        const Context& context) {
  const auto n = static_cast<int64_t>(x.size());
  RETURN_IF_ERROR(CheckBetween("num_edges", edges, 1, n * (n - 1) / 2));
  const int64_t degree = std::min(n - 1, 2 * int64_t{edges} / n + 1);
  const auto k = static_cast<int>(std::min(n - 1, 3 * degree + 8));
  ASSIGN_OR_RETURN(const Neighbors near, NearestNeighbors(x, {k}, context));
  const auto reach = [&](int32_t i) {
    return std::reduce(near.distances.row(i), near.distances.row(i) + degree);
  };
  std::vector<std::tuple<int32_t, int32_t, double>> pairs;
  for (int32_t i = 0; i < n; ++i) {
    for (int rank = 0; rank < k; ++rank) {
      const int32_t j = near.rows(i, rank);
      const double length =
          near.distances(i, rank) / (std::sqrt(reach(i) * reach(j)) + 1e-300);
      pairs.emplace_back(std::min(i, j), std::max(i, j),
                         rank == 0 ? -1 / (1 + length) : length);
    }
  }
  std::ranges::sort(pairs);
  const auto ends = [](const auto& pair) {
    return std::pair(std::get<0>(pair), std::get<1>(pair));
  };
  pairs.erase(std::unique(pairs.begin(), pairs.end(),
                          [&](const auto& a, const auto& b) {
                            return ends(a) == ends(b);
                          }),
              pairs.end());
  std::ranges::stable_sort(pairs, {},
                           [](const auto& pair) { return std::get<2>(pair); });
  pairs.resize(std::min<size_t>(pairs.size(), edges));
  std::ranges::sort(pairs);
  RecoveredGraph graph;
  for (const auto& [i, j, length] : pairs)
    graph.ends.insert(graph.ends.end(), {i, j});
  return graph;
}

}  // namespace

absl::StatusOr<RecoveredGraph> RecoverGraph(const Points& coordinates,
                                            std::optional<int> edges,
                                            const Context& context) {
  RETURN_IF_ERROR(CheckPoints(coordinates, 2, context).status());
  if (edges) return Estimate(coordinates, *edges, context);
  const size_t n = coordinates.size();
  if (n > RecoveredGraph::kMostNodes)
    return TooLarge("coordinates: has ", n, " rows; the limit is ",
                    RecoveredGraph::kMostNodes, " without num_edges");
  const Factor<double> x(coordinates.row(0), n, coordinates.dimensions());
  Matrix<double> gram(n, n);
  RETURN_IF_ERROR(Multiply(x, x.Transposed(), gram.row(0), context));
  const std::vector<std::vector<uint32_t>> parts = Parts(gram);
  if (n - parts.size() > x.columns)
    return Invalid("coordinates: has ", x.columns, " columns, but it takes ",
                   n - parts.size(),
                   " to fix the graph; give num_edges for an estimate");
  RecoveredGraph graph;
  for (const std::vector<uint32_t>& part : parts) {
    if (!AddEdges(gram, part, graph))
      return Invalid(
          "coordinates: are not the commute-time embedding of any graph; give "
          "num_edges for an estimate");
  }
  return graph;
}

}  // namespace graphinfo
