#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/spatial/kd_tree.h"

namespace graphinfo {

// Between two positions of a KdTree.
struct TreeEdge {
  double reduced_length;
  uint32_t from;
  uint32_t to;
};

// `count` minimum spanning forests of the tree's points, each without the
// edges of those before it. `nearest` lists, by position and in order, some of
// each point's nearest others.
absl::StatusOr<std::vector<Buffer<TreeEdge>>> DisjointForests(
    const KdTree& tree, const Matrix<uint32_t>& nearest, size_t count,
    const Context& context);

}  // namespace graphinfo
