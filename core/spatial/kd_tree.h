#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// A kd-tree with tight boxes, holding its own copy of the points.
//
// A point's `row` is its place in the input and its `position` is its place in
// the tree, where every node is a run of positions. Many copies of one point
// make a "pile": a leaf of any size, in ascending row order, of which a search
// reads only the first few.
class KdTree {
 public:
  static constexpr size_t kMaxDepth = 96;
  // Vector loads may run this many values past the last point.
  static constexpr size_t kPadding = 256;

  // Nodes are in preorder: a node's lower child is the next node.
  struct Node {
    uint32_t begin;
    uint32_t end;
    uint32_t upper_offset = 0;  // From here to the upper child; 0 in a leaf.
    uint32_t axis = 0;
    double split = 0;
    uint32_t first_leaf = 0;
    uint32_t leaf_count = 1;

    bool is_leaf() const { return upper_offset == 0; }
    size_t size() const { return end - begin; }
  };

  // The power of two that takes `magnitude` to about 1e144, from where squared
  // distances cannot overflow and have the most room before they underflow.
  static double ScaleFor(double magnitude);

  // Stores x times `scale`.
  static absl::StatusOr<KdTree> Build(const Points& x, double scale,
                                      size_t leaf_size, const Context& context);

  size_t size() const { return rows_.size(); }
  size_t dimensions() const { return dimensions_; }
  size_t leaf_size() const { return leaf_size_; }
  std::span<const Node> nodes() const { return nodes_; }
  std::span<const uint32_t> leaves() const { return leaves_; }
  std::span<const uint32_t> leaves(const Node& node) const {
    return leaves().subspan(node.first_leaf, node.leaf_count);
  }
  bool is_pile(const Node& leaf) const { return leaf.size() > leaf_size_; }

  uint32_t row(size_t position) const { return rows_[position]; }
  const double* point(size_t position) const {
    return &points_[position * dimensions_];
  }
  // The leaf's points by coordinate: d runs of leaf.size(). Not for piles.
  const double* columns(const Node& leaf) const {
    return &columns_[leaf.begin * dimensions_];
  }
  // The lower corner, then the upper.
  const double* box(size_t node) const {
    return &boxes_[node * 2 * dimensions_];
  }

  // The child of an inner node on the side of `point`, then the other.
  std::array<uint32_t, 2> Children(uint32_t node, const double* point) const {
    const Node& parent = nodes_[node];
    const uint32_t step = parent.upper_offset - 1;
    const uint32_t toward = point[parent.axis] < parent.split ? 0 : step;
    return {node + 1 + toward, node + 1 + step - toward};
  }

 private:
  class Builder;

  void FinishLeaf(uint32_t node);
  absl::Status Finish(const Context& context);

  size_t dimensions_ = 0;
  size_t leaf_size_ = 0;
  Buffer<double> points_;
  Buffer<double> columns_;
  Buffer<uint32_t> rows_;
  Buffer<double> boxes_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> leaves_;
};

// Visits the leaves of a tree depth first, nearest side of `centre` first.
class LeafWalk {
 public:
  // Stops at nodes of up to `most_leaves` leaves.
  LeafWalk(const KdTree& tree, const double* centre, size_t most_leaves = 1)
      : tree_(tree), centre_(centre), most_leaves_(most_leaves) {
    uint32_t node = 0;
    while (!tree.nodes()[node].is_leaf()) node = Descend(node);
    pending_[count_++] = node;
  }

  // The next stop that is wanted, skipping all below a node that is not; null
  // at the end.
  template <typename Wanted>
  [[gnu::always_inline]] const KdTree::Node* Next(Wanted& wanted) {
    while (count_ > 0) {
      for (uint32_t node = pending_[--count_]; wanted.Wants(node);
           node = Descend(node)) {
        const KdTree::Node& here = tree_.nodes()[node];
        if (here.leaf_count <= most_leaves_) return &here;
      }
    }
    return nullptr;
  }

 private:
  uint32_t Descend(uint32_t node) {
    const auto [near, far] = tree_.Children(node, centre_);
    pending_[count_++] = far;
    return near;
  }

  const KdTree& tree_;
  const double* centre_;
  size_t most_leaves_;
  std::array<uint32_t, KdTree::kMaxDepth> pending_;
  size_t count_ = 0;
};

}  // namespace graphinfo
