#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/spatial/kd_tree.h"
#include "core/spatial/norm.h"

namespace graphinfo {

enum class GraphKind { kComplete, kKnn, kMst };

// A graph on points. Vertices are positions in a kd-tree, so that neighbours
// are near in memory.
//
// For the complete graph, the arcs are only a good first guess: each vertex's
// nearest neighbours. Copies of a point may then share a vertex.
class PointGraph {
 public:
  // `k` is for kKnn, where an edge is there if either end lists the other.
  static absl::StatusOr<PointGraph> Build(const Points& x, double scale,
                                          GraphKind kind, size_t k,
                                          const Context& context);

  const KdTree& tree() const { return tree_; }
  size_t size() const { return tree_.size(); }
  uint32_t vertex(size_t row) const { return vertices_[row]; }
  // The first of its copies.
  uint32_t row(uint32_t vertex) const {
    return rows_.empty() ? tree_.row(vertex) : rows_[tree_.row(vertex)];
  }
  std::span<const uint32_t> From(uint32_t vertex) const {
    if (starts_.empty()) return {lists_.row(vertex), lists_.columns()};
    return {&arcs_[starts_[vertex]], starts_[vertex + 1] - starts_[vertex]};
  }
  // `point` is in the tree's scale, and so is the result.
  double Squared(const double* point, uint32_t vertex) const {
    return ReducedDistance<Norm::kEuclidean>(point, tree_.point(vertex),
                                             tree_.dimensions());
  }

 private:
  absl::Status Index(const Points& x, double scale, size_t k,
                     const Context& context);
  absl::Status MergeCopies(const Points& x, double scale, size_t k,
                           const Context& context);
  absl::Status JoinBothWays(const Context& context);
  absl::Status JoinByTree(const Points& x, const Context& context);
  template <typename ForEachArc>
  absl::Status SetArcs(ForEachArc for_each_arc);

  KdTree tree_;
  Matrix<uint32_t> lists_;
  std::vector<size_t> starts_;
  Buffer<uint32_t> arcs_;
  Buffer<uint32_t> vertices_;
  std::vector<uint32_t> rows_;  // Of the distinct points, if copies are merged.
};

}  // namespace graphinfo
