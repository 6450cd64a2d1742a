#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

inline constexpr int kMaxTrees = 100;

struct SpanningTreeOptions {
  // The k of a k-MST: each tree is the minimum spanning tree of the complete
  // graph less the edges of the trees before it (a forest, once what is left
  // is disconnected).
  int trees = 1;
  // The power of the edge lengths in total_length.
  double gamma = 1;
  // Without it, edges come in no useful order, a little sooner.
  bool sorted = true;
};

// Tree after tree, each by ascending length.
struct SpanningTrees {
  Matrix<int32_t> edges;  // Two rows of the input, the lower first.
  Buffer<double> lengths;
  std::vector<size_t> sizes;  // Edges in each tree.
  double total_length = 0;
};

// The exact Euclidean minimum spanning tree. Edges of length 0 are edges.
// Equally long edges rank by their lower row and then their higher, so the
// tree is unique, but on tied data it depends on the order of the rows.
absl::StatusOr<SpanningTrees> MinimumSpanningTrees(
    const Points& x, const SpanningTreeOptions& options,
    const Context& context);

}  // namespace graphinfo
