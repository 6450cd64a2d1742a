#include "core/comparison/isomap.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <utility>

#include "core/base/random.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/products.h"

namespace graphinfo {
namespace {

constexpr double kUnreached = -1;

void PathLengths(const Graph& graph, uint32_t source, double* lengths) {
  std::fill_n(lengths, graph.size(), kUnreached);
  lengths[source] = 0;
  if (!graph.weighted()) {
    std::vector<uint32_t> queue = {source};
    for (size_t next = 0; next < queue.size(); ++next) {
      for (const uint32_t target : graph.Neighbors(queue[next])) {
        if (lengths[target] != kUnreached) continue;
        lengths[target] = lengths[queue[next]] + 1;
        queue.push_back(target);
      }
    }
    return;
  }
  std::priority_queue<std::pair<double, uint32_t>> open;
  for (open.emplace(0, source); !open.empty();) {
    const double length = -open.top().first;
    const uint32_t node = open.top().second;
    open.pop();
    if (length > lengths[node]) continue;
    graph.EachArc(node, [&](uint32_t target, double weight) {
      const double through = length + 1 / weight;
      if (lengths[target] == kUnreached || through < lengths[target])
        open.emplace(-(lengths[target] = through), target);
    });
  }
}

// Of each landmark, a row, to each node: minus half the squared length, less
// its mean over the landmarks both ways.
absl::StatusOr<Matrix<double>> InnerProducts(
    const Graph& graph, std::span<const uint32_t> landmarks,
    const Context& context) {
  Matrix<double> table(landmarks.size(), graph.size());
  RETURN_IF_ERROR(context.ParallelFor(table.rows(), 1, [&](size_t a, size_t) {
    PathLengths(graph, landmarks[a], table.row(a));
  }));
  const double apart = 1.5 * std::ranges::max(table.values());
  const auto count = static_cast<double>(landmarks.size());
  std::vector<double> means(graph.size());
  for (size_t a = 0; a < table.rows(); ++a) {
    const std::span<double> row(table.row(a), graph.size());
    for (double& length : row)
      length = -std::pow(length == kUnreached ? apart : length, 2) / 2;
    double mean = 0;
    for (const uint32_t landmark : landmarks) mean += row[landmark] / count;
    for (size_t i = 0; i < row.size(); ++i) means[i] += row[i] -= mean;
  }
  RETURN_IF_ERROR(
      context.ParallelEach(table.rows(), means.size(), [&](size_t a) {
        for (size_t i = 0; i < means.size(); ++i)
          table(a, i) -= means[i] / count;
      }));
  return table;
}

}  // namespace

absl::StatusOr<GraphEmbedding> Isomap(const Graph& graph, size_t count,
                                      uint64_t seed, const Context& context) {
  constexpr size_t kMostWhole = 1'000;
  const size_t n = graph.size();
  if (n > kMostWhole && count > kMostWhole)
    return TooLarge("dimensions: the limit for isomap is ", kMostWhole - 1);
  std::vector<uint32_t> landmarks =
      RandomStream(seed, "landmarks")
          .Choose(n <= kMostWhole ? n : std::min(n, 200 + 2 * count), n);
  std::ranges::sort(landmarks);
  const size_t size = landmarks.size();
  ASSIGN_OR_RETURN(const Matrix<double> products,
                   InnerProducts(graph, landmarks, context));
  Matrix<double> among(size, size);
  for (size_t a = 0; a < size; ++a) {
    for (size_t b = 0; b < size; ++b) among(a, b) = products(a, landmarks[b]);
  }
  ASSIGN_OR_RETURN(const Eigenpairs<double> pairs,
                   SymmetricEigenpairs(std::move(among)));
  count = std::min(count, size);
  GraphEmbedding embedding{Matrix<double>(n, count), {}};
  Matrix<double> map(size, count);
  for (size_t k = 0; k < count; ++k) {
    const double value = pairs.values[size - 1 - k];
    const bool positive = value > 1e-12 * pairs.values.back();
    embedding.eigenvalues.push_back(positive ? value : -std::abs(value));
    for (size_t a = 0; a < size; ++a)
      map(a, k) =
          positive ? pairs.vectors(size - 1 - k, a) / std::sqrt(value) : 0;
  }
  RETURN_IF_ERROR(Multiply<double>(Factor<double>(products).Transposed(), map,
                                   embedding.coordinates.row(0), context));
  return embedding;
}

}  // namespace graphinfo
