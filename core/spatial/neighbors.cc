#include "core/spatial/neighbors.h"

#include <algorithm>

#include "core/base/checks.h"
#include "core/spatial/kd_tree.h"
#include "core/spatial/tree_search.h"

namespace graphinfo {
namespace {

// With one tree as both arguments, finds one more and leaves the query out.
absl::StatusOr<Neighbors> Find(const KdTree& tree, const KdTree& queries,
                               double scale, const NeighborOptions& options,
                               const Context& context) {
  const size_t k = options.k;
  const bool within = &tree == &queries;
  const double unscale = 1 / scale;
  Neighbors found{{queries.size(), k}, {queries.size(), k}};
  const auto write = [&](const NeighborLists& lists) {
    // Rows are scattered over the output: start all the misses at once.
    for (size_t q = lists.begin; q < std::min(lists.end, lists.begin + 16);
         ++q) {
      __builtin_prefetch(found.rows.row(queries.row(q)), 1);
      __builtin_prefetch(found.distances.row(queries.row(q)), 1);
      __builtin_prefetch(found.distances.row(queries.row(q)) + k - 1, 1);
    }
    for (size_t q = lists.begin; q < lists.end; ++q) {
      const uint32_t self = within ? queries.row(q) : ~uint32_t{0};
      int32_t* rows = found.rows.row(queries.row(q));
      double* distances = found.distances.row(queries.row(q));
      const Neighbor* neighbor = lists.of(q);
      for (size_t j = 0; j < k; ++j, ++neighbor) {
        if (neighbor->row == self) ++neighbor;
        rows[j] = static_cast<int32_t>(neighbor->row);
        distances[j] =
            DistanceFromReduced(options.norm, neighbor->reduced_distance) *
            unscale;
      }
    }
  };
  RETURN_IF_ERROR(SearchTree(tree, queries, options.norm, within ? k + 1 : k,
                             write, context));
  return found;
}

absl::Status CheckRows(const Points& x, int k, size_t spare) {
  RETURN_IF_ERROR(CheckBetween("k", k, 1, kMaxRows));
  if (x.size() >= k + spare) return absl::OkStatus();
  return Invalid("k: is ", k, ", which needs at least ", k + spare,
                 " rows, but ", x.name(), " has ", x.size(),
                 "; lower k or give more rows");
}

}  // namespace

absl::Status CheckNeighborCount(const Points& x, int k) {
  return CheckRows(x, k, 1);
}

absl::StatusOr<Neighbors> NearestNeighbors(const Points& x,
                                           const NeighborOptions& options,
                                           const Context& context) {
  ASSIGN_OR_RETURN(const double magnitude, CheckPoints(x, 1, context));
  RETURN_IF_ERROR(CheckNeighborCount(x, options.k));
  const double scale = KdTree::ScaleFor(magnitude);
  ASSIGN_OR_RETURN(
      const KdTree tree,
      KdTree::Build(x, scale, LeafSizeFor(x.dimensions(), options.k + 1),
                    context));
  return Find(tree, tree, scale, options, context);
}

absl::StatusOr<Neighbors> NearestNeighbors(const Points& x,
                                           const Points& queries,
                                           const NeighborOptions& options,
                                           const Context& context) {
  ASSIGN_OR_RETURN(const double magnitude, CheckPoints(x, 1, context));
  ASSIGN_OR_RETURN(const double query_magnitude,
                   CheckPoints(queries, 1, context));
  RETURN_IF_ERROR(CheckSameColumns(x, queries));
  RETURN_IF_ERROR(CheckRows(x, options.k, 0));
  const double scale = KdTree::ScaleFor(std::max(magnitude, query_magnitude));
  const size_t leaf_size = LeafSizeFor(x.dimensions(), options.k);
  ASSIGN_OR_RETURN(const KdTree tree,
                   KdTree::Build(x, scale, leaf_size, context));
  ASSIGN_OR_RETURN(const KdTree query_tree,
                   KdTree::Build(queries, scale, leaf_size, context));
  return Find(tree, query_tree, scale, options, context);
}

}  // namespace graphinfo
