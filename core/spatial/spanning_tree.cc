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

using Forests = std::vector<Buffer<TreeEdge>>;

absl::StatusOr<Forests> FindForests(const Points& x, double scale, size_t trees,
                                    const Context& context);

// The tree of the distinct points, with each copy hung on its original.
absl::StatusOr<Forests> TreeAroundCopies(const Points& x, double scale,
                                         std::span<const uint32_t> originals,
                                         const Context& context) {
  Buffer<TreeEdge> edges(x.size() - 1);
  size_t count = 0;
  std::vector<uint32_t> rows;
  RETURN_IF_ERROR(context.SerialEach(x.size(), 1, [&](uint32_t i) {
    if (originals[i] == i) {
      rows.push_back(i);
    } else {
      edges[count++] = {0, originals[i], i};
    }
  }));
  Matrix<double> distinct(rows.size(), x.dimensions());
  RETURN_IF_ERROR(
      context.ParallelEach(rows.size(), x.dimensions(), [&](size_t i) {
        std::copy_n(x.row(rows[i]), x.dimensions(), distinct.row(i));
      }));
  ASSIGN_OR_RETURN(Forests forests, FindForests(distinct, scale, 1, context));
  for (const TreeEdge& edge : forests[0])
    edges[count++] = {edge.reduced_length, rows[edge.from], rows[edge.to]};
  forests[0] = std::move(edges);
  return forests;
}

// The edges are between rows, the lower first.
absl::StatusOr<Forests> FindForests(const Points& x, double scale, size_t trees,
                                    const Context& context) {
  const size_t k = ListLength(x, trees);
  ASSIGN_OR_RETURN(
      KdTree tree,
      KdTree::Build(x, scale, LeafSizeFor(x.dimensions(), k + 1), context));
  ASSIGN_OR_RETURN(Matrix<uint32_t> nearest,
                   NearestPositions(tree, k, context));
  // Copies crowd the lists; where they are most of the points, start afresh.
  if (trees == 1 && k > 0) {
    ASSIGN_OR_RETURN(const Buffer<uint32_t> originals,
                     Originals(tree, nearest, context));
    const double copies = context.Sum(
        x.size(), [&](size_t i) { return originals[i] == i ? 0 : 1; });
    if (2 * copies >= static_cast<double>(x.size())) {
      tree = {};
      nearest = {};
      return TreeAroundCopies(x, scale, originals, context);
    }
  }
  ASSIGN_OR_RETURN(Forests forests,
                   DisjointForests(tree, nearest, trees, context));
  for (Buffer<TreeEdge>& edges : forests) {
    RETURN_IF_ERROR(context.ParallelEach(edges.size(), 1, [&](size_t e) {
      const uint32_t a = tree.row(edges[e].from);
      const uint32_t b = tree.row(edges[e].to);
      edges[e] = {edges[e].reduced_length, std::min(a, b), std::max(a, b)};
    }));
  }
  return forests;
}

// Writes one tree's edges, from edge `first` of the result on.
absl::Status WriteTree(std::span<const TreeEdge> edges, double scale,
                       bool sorted, size_t first, SpanningTrees& result,
                       const Context& context) {
  Buffer<uint32_t> order;
  if (sorted) {
    ASSIGN_OR_RETURN(
        order, AscendingOrder(
                   edges.size(),
                   [&](size_t e) { return edges[e].reduced_length; }, context));
  }
  return context.ParallelEach(edges.size(), 1, [&](size_t e) {
    const TreeEdge& edge = edges[sorted ? order[e] : e];
    result.edges(first + e, 0) = static_cast<int32_t>(edge.from);
    result.edges(first + e, 1) = static_cast<int32_t>(edge.to);
    result.lengths[first + e] = std::sqrt(edge.reduced_length) / scale;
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
  ASSIGN_OR_RETURN(const Forests forests,
                   FindForests(x, scale, options.trees, context));

  SpanningTrees result;
  for (const auto& forest : forests) result.sizes.push_back(forest.size());
  const size_t total =
      std::accumulate(result.sizes.begin(), result.sizes.end(), size_t{0});
  result.edges = Matrix<int32_t>(total, 2);
  result.lengths = Buffer<double>(total);
  size_t first = 0;
  for (const auto& forest : forests) {
    RETURN_IF_ERROR(
        WriteTree(forest, scale, options.sorted, first, result, context));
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
