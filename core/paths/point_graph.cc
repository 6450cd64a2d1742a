#include "core/paths/point_graph.h"

#include <algorithm>
#include <numeric>

#include "core/base/columns.h"
#include "core/spatial/spanning_tree.h"
#include "core/spatial/tree_search.h"

namespace graphinfo {
namespace {

// A longer list costs more to find and to follow, and leaves less to repair.
constexpr size_t kGuessLength = 16;

}  // namespace

absl::StatusOr<PointGraph> PointGraph::Build(const Points& x, double scale,
                                             GraphKind kind, size_t k,
                                             const Context& context) {
  PointGraph graph;
  if (kind != GraphKind::kKnn)
    k = kind == GraphKind::kComplete ? kGuessLength : 0;
  RETURN_IF_ERROR(graph.Index(x, scale, k, context));
  RETURN_IF_ERROR(kind == GraphKind::kComplete
                      ? graph.MergeCopies(x, scale, k, context)
                  : kind == GraphKind::kKnn ? graph.JoinBothWays(context)
                                            : graph.JoinByTree(x, context));
  return graph;
}

absl::Status PointGraph::Index(const Points& x, double scale, size_t k,
                               const Context& context) {
  k = std::min(k, x.size() - 1);
  ASSIGN_OR_RETURN(
      tree_,
      KdTree::Build(x, scale, LeafSizeFor(x.dimensions(), k + 1), context));
  if (k > 0) {
    ASSIGN_OR_RETURN(lists_, NearestPositions(tree_, k, context));
  } else {
    lists_ = Matrix<uint32_t>(x.size(), 0);
  }
  vertices_ = Buffer<uint32_t>(x.size());
  return context.ParallelEach(x.size(), 1,
                              [&](uint32_t p) { vertices_[tree_.row(p)] = p; });
}

// Copies fill the lists with edges that lead nowhere. A few do no harm.
absl::Status PointGraph::MergeCopies(const Points& x, double scale, size_t k,
                                     const Context& context) {
  if (x.size() < 2) return absl::OkStatus();
  ASSIGN_OR_RETURN(Buffer<uint32_t> originals,
                   Originals(tree_, lists_, context));
  const double copies = context.Sum(
      x.size(), [&](size_t i) { return originals[i] == i ? 0 : 1; });
  const bool piles = std::ranges::any_of(tree_.leaves(), [&](uint32_t leaf) {
    return tree_.is_pile(tree_.nodes()[leaf]);
  });
  if (!piles && copies < 0.05 * static_cast<double>(x.size()))
    return context.status();

  // Each row's original is replaced by its place among the distinct points.
  RETURN_IF_ERROR(context.SerialEach(x.size(), 1, [&](uint32_t i) {
    if (originals[i] == i) rows_.push_back(i);
    originals[i] =
        originals[i] == i ? rows_.size() - 1 : originals[originals[i]];
  }));
  ASSIGN_OR_RETURN(const Matrix<double> distinct, Gather(x, rows_, context));
  RETURN_IF_ERROR(Index(distinct, scale, k, context));
  for (uint32_t& place : originals) place = vertices_[place];
  vertices_ = std::move(originals);
  return absl::OkStatus();
}

template <typename ForEachArc>
absl::Status PointGraph::SetArcs(ForEachArc for_each_arc) {
  starts_.assign(size() + 2, 0);
  RETURN_IF_ERROR(
      for_each_arc([&](uint32_t from, uint32_t) { ++starts_[from + 2]; }));
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  arcs_ = Buffer<uint32_t>(starts_.back());
  return for_each_arc(
      [&](uint32_t from, uint32_t to) { arcs_[starts_[from + 1]++] = to; });
}

absl::Status PointGraph::JoinBothWays(const Context& context) {
  const size_t k = lists_.columns();
  Matrix<uint8_t> one_way(size(), k);
  RETURN_IF_ERROR(context.ParallelEach(size(), k * k / 4, [&](uint32_t p) {
    for (size_t j = 0; j < k; ++j) {
      const uint32_t* theirs = lists_.row(lists_(p, j));
      one_way(p, j) = std::count(theirs, theirs + k, p) == 0;
    }
  }));
  RETURN_IF_ERROR(SetArcs([&](auto add) {
    return context.SerialEach(size(), k, [&](uint32_t p) {
      for (size_t j = 0; j < k; ++j) {
        add(p, lists_(p, j));
        if (one_way(p, j) != 0) add(lists_(p, j), p);
      }
    });
  }));
  lists_ = {};
  return absl::OkStatus();
}

absl::Status PointGraph::JoinByTree(const Points& x, const Context& context) {
  ASSIGN_OR_RETURN(const SpanningTrees tree,
                   MinimumSpanningTrees(x, {.sorted = false}, context));
  return SetArcs([&](auto add) {
    return context.SerialEach(tree.edges.rows(), 4, [&](size_t e) {
      add(vertex(tree.edges(e, 0)), vertex(tree.edges(e, 1)));
      add(vertex(tree.edges(e, 1)), vertex(tree.edges(e, 0)));
    });
  });
}

}  // namespace graphinfo
