#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/context.h"
#include "core/spatial/kd_tree.h"
#include "core/spatial/norm.h"

// The kernels for any d and k. They find candidates and leave the choice to
// the caller: every point within a query's bound (a reduced distance) is
// offered once, along with a few just beyond it.

namespace graphinfo {

// Takes a query's index and a point's position, and may lower any bound.
// Returns false if copies of that point in later rows are of no use.
using Offer = absl::FunctionRef<bool(size_t query, uint32_t position)>;

// Queries that lie close together.
struct QueryGroup {
  std::span<const double* const> points;
  std::span<const double> bounds;
  // Optional: a query skips the nodes whose label is its own.
  std::span<const uint32_t> labels = {};
  std::span<const uint32_t> node_labels = {};
};

// Walks the tree once for the whole group. Returns the number of pairs of a
// query and a point that pruning did not spare.
size_t SearchInTiles(const KdTree& tree, Norm norm, const QueryGroup& group,
                     Offer offer, const Context& context);

// Brute force between two runs of leaves, none a pile, which are the same or
// disjoint. Each distance serves both its ends; queries and `bounds` are
// indexed by position.
void JoinLeaves(const KdTree& tree, Norm norm, std::span<const uint32_t> first,
                std::span<const uint32_t> second,
                std::span<const double> bounds, Offer offer);

}  // namespace graphinfo
