#pragma once

#include <cstddef>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/context.h"
#include "core/spatial/kd_tree.h"
#include "core/spatial/neighbor.h"
#include "core/spatial/norm.h"

namespace graphinfo {

// The lists of the queries at positions [begin, end).
struct NeighborLists {
  size_t begin;
  size_t end;
  const Neighbor* lists;
  size_t stride;  // 0 where all share one list.

  const Neighbor* of(size_t position) const {
    return lists + (position - begin) * stride;
  }
};

// The leaf size that suits a search for k neighbours.
size_t LeafSizeFor(size_t dimensions, size_t k);

// Finds, in order, the k <= tree.size() nearest points of `tree` to each point
// of `queries`, and hands them to `sink` from many threads. Both trees have
// the same scale and leaf size. They may be one object, and then a point is a
// neighbour of itself.
//
// Chooses among the kernels, which all give the same answer.
absl::Status SearchTree(const KdTree& tree, const KdTree& queries, Norm norm,
                        size_t k,
                        absl::FunctionRef<void(const NeighborLists&)> sink,
                        const Context& context);

// The positions of each point's k < tree.size() nearest others, by position.
absl::StatusOr<Matrix<uint32_t>> NearestPositions(const KdTree& tree, size_t k,
                                                  const Context& context);

// For each row, the lowest row at the same point, given those lists.
absl::StatusOr<Buffer<uint32_t>> Originals(const KdTree& tree,
                                           const Matrix<uint32_t>& nearest,
                                           const Context& context);

}  // namespace graphinfo
