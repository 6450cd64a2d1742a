#include "core/spatial/spanning_tree.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/checks.h"
#include "core/base/order.h"
#include "core/spatial/boruvka.h"
#include "core/spatial/kd_tree.h"
#include "core/spatial/tree_search.h"

namespace graphinfo {
namespace {

// Longer lists cost more to find and save searches later. In low d a point
// is soon ringed by its own component, so lists are longer there.
size_t ListLength(const Points& x, size_t trees) {
  const size_t first = x.dimensions() <= 3 ? 8 : 5;
  return std::min(first + 3 * (trees - 1), x.size() - 1);
}

// The positions of each point's k nearest others.
absl::StatusOr<Matrix<uint32_t>> FindLists(const KdTree& tree, size_t k,
                                           const Context& context) {
  Matrix<uint32_t> nearest(tree.size(), k);
  const auto write = [&](const NeighborLists& lists) {
    for (size_t q = lists.begin; q < lists.end; ++q) {
      const Neighbor* neighbor = lists.of(q);
      for (size_t j = 0; j < k; ++j, ++neighbor) {
        if (neighbor->position == q) ++neighbor;
        nearest(q, j) = neighbor->position;
      }
    }
  };
  RETURN_IF_ERROR(
      SearchTree(tree, tree, Norm::kEuclidean, k + 1, write, context));
  return nearest;
}

// Writes one tree's edges in order, from edge `first` of the result on.
absl::Status WriteTree(const KdTree& tree, double scale,
                       std::span<const TreeEdge> edges, size_t first,
                       SpanningTrees& result, const Context& context) {
  ASSIGN_OR_RETURN(
      const Buffer<uint32_t> order,
      AscendingOrder(
          edges.size(), [&](size_t e) { return edges[e].reduced_length; },
          context));
  Buffer<TreeEdge> by_row(edges.size());
  RETURN_IF_ERROR(context.ParallelFor(
      edges.size(), Context::kLightGrain, [&](size_t begin, size_t end) {
        for (size_t e = begin; e < end; ++e) {
          by_row[e] = {
              edges[e].reduced_length,
              std::min(tree.row(edges[e].from), tree.row(edges[e].to)),
              std::max(tree.row(edges[e].from), tree.row(edges[e].to))};
        }
      }));
  return context.ParallelFor(
      edges.size(), Context::kLightGrain, [&](size_t begin, size_t end) {
        for (size_t e = begin; e < end; ++e) {
          const TreeEdge& edge = by_row[order[e]];
          result.edges(first + e, 0) = static_cast<int32_t>(edge.from);
          result.edges(first + e, 1) = static_cast<int32_t>(edge.to);
          result.lengths[first + e] = std::sqrt(edge.reduced_length) / scale;
        }
      });
}

}  // namespace

absl::StatusOr<SpanningTrees> MinimumSpanningTrees(
    const Points& x, const SpanningTreeOptions& options,
    const Context& context) {
  RETURN_IF_ERROR(CheckBetween("trees", options.trees, 1, kMaxTrees));
  RETURN_IF_ERROR(CheckFinite("gamma", options.gamma, 0));
  ASSIGN_OR_RETURN(const double magnitude, CheckPoints(x, 1, context));
  const double scale = KdTree::ScaleFor(magnitude);
  const size_t k = ListLength(x, options.trees);
  ASSIGN_OR_RETURN(
      const KdTree tree,
      KdTree::Build(x, scale, LeafSizeFor(x.dimensions(), k + 1), context));
  std::vector<Buffer<TreeEdge>> forests;
  {
    ASSIGN_OR_RETURN(const Matrix<uint32_t> nearest,
                     FindLists(tree, k, context));
    ASSIGN_OR_RETURN(forests,
                     DisjointForests(tree, nearest, options.trees, context));
  }

  SpanningTrees result;
  for (const auto& forest : forests) result.sizes.push_back(forest.size());
  const size_t total =
      std::accumulate(result.sizes.begin(), result.sizes.end(), size_t{0});
  result.edges = Matrix<int32_t>(total, 2);
  result.lengths = Buffer<double>(total);
  size_t first = 0;
  for (const auto& forest : forests) {
    RETURN_IF_ERROR(WriteTree(tree, scale, forest, first, result, context));
    first += forest.size();
  }
  result.total_length = context.Sum(total, [&](size_t e) {
    return options.gamma == 1 ? result.lengths[e]
                              : std::pow(result.lengths[e], options.gamma);
  });
  RETURN_IF_ERROR(context.status());
  return result;
}

}  // namespace graphinfo
