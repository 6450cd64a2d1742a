#include "core/spatial/tree_search.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>
#include <vector>

#include "core/spatial/lane_search.h"
#include "core/spatial/leaf_bounds.h"
#include "core/spatial/tile_search.h"

namespace graphinfo {
namespace {

// Brute force wins once the tree would scan this share of all pairs: it
// computes each pair once, not twice, and tests no boxes.
constexpr double kBruteForceShare = 0.25;

// For each query, a max-heap of the k nearest points so far.
class Heaps {
 public:
  Heaps(const KdTree& tree, Norm norm, size_t k, size_t queries)
      : tree_(tree),
        norm_(norm),
        k_(k),
        heaps_(queries * k),
        bounds_(queries) {}

  std::span<const double> bounds() const { return bounds_; }

  // Empties a heap. At least k points must lie within `bound`.
  void Reset(size_t q, double bound) {
    constexpr uint32_t kNobody = std::numeric_limits<uint32_t>::max();
    std::fill_n(&heaps_[q * k_], k_, Neighbor{bound, kNobody, kNobody});
    bounds_[q] = bound;
  }

  // Returns whether the point was kept.
  bool Offer(size_t q, const double* query, uint32_t position) {
    const Neighbor offered{ReducedDistance(norm_, query, tree_.point(position),
                                           tree_.dimensions()),
                           tree_.row(position), position};
    Neighbor* heap = &heaps_[q * k_];
    if (!(offered < heap[0])) return false;
    size_t hole = 0;
    for (size_t child = 1; child < k_; child = 2 * hole + 1) {
      child +=
          static_cast<size_t>(child + 1 < k_ && heap[child] < heap[child + 1]);
      if (!(offered < heap[child])) break;
      heap[hole] = heap[child];
      hole = child;
    }
    heap[hole] = offered;
    bounds_[q] = heap[0].reduced_distance;
    return true;
  }

  // Turns the heaps of [begin, end) into ordered lists.
  const Neighbor* Sort(size_t begin, size_t end) {
    for (size_t q = begin; q < end; ++q) {
      std::reverse(&heaps_[q * k_], &heaps_[q * k_] + k_);
      std::sort(&heaps_[q * k_], &heaps_[q * k_] + k_);
    }
    return &heaps_[begin * k_];
  }

 private:
  const KdTree& tree_;
  Norm norm_;
  size_t k_;
  Buffer<Neighbor> heaps_;
  Buffer<double> bounds_;
};

class Search {
 public:
  using Sink = absl::FunctionRef<void(const NeighborLists&)>;

  Search(const KdTree& tree, const KdTree& queries, Norm norm, size_t k,
         Sink sink, const Context& context)
      : tree_(tree),
        queries_(queries),
        norm_(norm),
        k_(k),
        sink_(sink),
        context_(context) {}

  absl::Status Run() const {
    if (PrefersBruteForce()) return JoinAllPairs();
    // Lanes waste their work on queries that are far apart among the points.
    const bool in_lanes = tree_.leaf_size() == kLaneQueries &&
                          queries_.size() * 8 >= tree_.size();
    const auto leaves = queries_.leaves();
    return context_.ParallelFor(
        leaves.size(), in_lanes ? 32 : 1, [&](size_t begin, size_t end) {
          Buffer<Neighbor> lists(in_lanes ? kLaneQueries * k_ : 0);
          for (size_t i = begin; i < end && !context_.stopped(); ++i) {
            const KdTree::Node& leaf = queries_.nodes()[leaves[i]];
            if (in_lanes &&
                SearchInLanes(tree_, norm_, queries_.point(leaf.begin),
                              DistinctQueries(leaf), k_, lists.data())) {
              Deliver(leaf, lists.data());
              continue;
            }
            Heaps heaps(tree_, norm_, k_, DistinctQueries(leaf));
            WalkInTiles(leaf, DistinctQueries(leaf), heaps);
            if (!context_.stopped())
              Deliver(leaf, heaps.Sort(0, DistinctQueries(leaf)));
          }
        });
  }

 private:
  size_t DistinctQueries(const KdTree::Node& leaf) const {
    return queries_.is_pile(leaf) ? 1 : leaf.size();
  }

  void Deliver(const KdTree::Node& leaf, const Neighbor* lists) const {
    if (!queries_.is_pile(leaf))
      return sink_({leaf.begin, leaf.end, lists, k_});
    context_
        .ParallelFor(leaf.size(), Context::RowGrain(k_),
                     [&](size_t begin, size_t end) {
                       sink_({leaf.begin + begin, leaf.begin + end, lists, 0});
                     })
        .IgnoreError();  // The loop around this one reports it.
  }

  // A bound from k points near the query. Without one, a query far from the
  // centre of its group would meet the leaves in a poor order.
  double FirstBound(const double* query) const {
    uint32_t node = 0;
    while (!tree_.nodes()[node].is_leaf()) {
      const uint32_t child = tree_.Children(node, query)[0];
      if (tree_.nodes()[child].size() < k_) break;
      node = child;
    }
    double bound = 0;
    for (size_t i = 0; i < k_; ++i) {
      bound = std::max(
          bound, ReducedDistance(norm_, query,
                                 tree_.point(tree_.nodes()[node].begin + i),
                                 tree_.dimensions()));
    }
    return bound;
  }

  // For the leaf's first `count` queries. Returns the number of pairs scanned.
  size_t WalkInTiles(const KdTree::Node& leaf, size_t count,
                     Heaps& heaps) const {
    std::vector<const double*> points(count);
    std::vector<double> bounds(tree_.leaf_size());
    if (&tree_ == &queries_)
      BoundsWithinLeaf(tree_, norm_, leaf, k_, bounds.data());
    for (size_t q = 0; q < points.size(); ++q) {
      points[q] = queries_.point(leaf.begin + q);
      heaps.Reset(q, &tree_ == &queries_ ? bounds[q] : FirstBound(points[q]));
    }
    return SearchInTiles(
        tree_, norm_, {points, heaps.bounds()},
        [&](size_t q, uint32_t position) {
          return heaps.Offer(q, points[q], position);
        },
        context_);
  }

  // Tries the tree on a few leaves: how well it prunes depends on the data's
  // own dimension, not on the number of columns.
  bool PrefersBruteForce() const {
    constexpr size_t kTrials = 6;
    const auto leaves = tree_.leaves();
    if (&tree_ != &queries_ || tree_.leaf_size() == kLaneQueries ||
        leaves.size() < 2 * kTrials ||
        std::any_of(leaves.begin(), leaves.end(), [&](uint32_t node) {
          return tree_.is_pile(tree_.nodes()[node]);
        })) {
      return false;
    }
    std::atomic<size_t> scanned = 0;
    std::atomic<size_t> all = 0;
    const absl::Status status =
        context_.ParallelFor(kTrials, 1, [&](size_t trial, size_t) {
          const KdTree::Node& leaf =
              tree_.nodes()[leaves[(3 * trial + 1) * leaves.size() /
                                   (3 * kTrials + 1)]];
          const size_t count = std::min<size_t>(leaf.size(), 24);
          Heaps heaps(tree_, norm_, k_, count);
          scanned += WalkInTiles(leaf, count, heaps);
          all += count * tree_.size();
        });
    return status.ok() && static_cast<double>(scanned) >
                              kBruteForceShare * static_cast<double>(all);
  }

  // In round r, block b meets block b ^ r. So no two threads share a heap, and
  // blocks that are close in the tree meet first.
  absl::Status JoinAllPairs() const {
    Heaps heaps(tree_, norm_, k_, tree_.size());
    const auto leaves = tree_.leaves();
    RETURN_IF_ERROR(
        context_.ParallelFor(leaves.size(), 1, [&](size_t i, size_t) {
          const KdTree::Node& leaf = tree_.nodes()[leaves[i]];
          std::vector<double> bounds(leaf.size());
          BoundsWithinLeaf(tree_, norm_, leaf, k_, bounds.data());
          for (size_t q = 0; q < leaf.size(); ++q)
            heaps.Reset(leaf.begin + q, bounds[q]);
        }));
    // Large blocks share the cost of their frame, but a pair of them must stay
    // a few milliseconds' work, and there must be enough for all threads.
    const size_t block_rows = std::clamp<size_t>(
        std::min(tree_.size() / 16,
                 (size_t{1} << 17) / std::max(tree_.dimensions(), k_)),
        128, 1024);
    const size_t blocks = std::min(std::bit_ceil(tree_.size() / block_rows + 1),
                                   std::bit_floor(leaves.size()));
    const auto block = [&](size_t b) {
      const size_t first = b * leaves.size() / blocks;
      return leaves.subspan(first, (b + 1) * leaves.size() / blocks - first);
    };
    for (size_t round = 0; round < blocks; ++round) {
      RETURN_IF_ERROR(context_.ParallelFor(blocks, 1, [&](size_t b, size_t) {
        // Alternating which of the two leads spreads the pairs over the range.
        const size_t other = b ^ round;
        if ((std::min(b, other) % 2 == 0) != (b <= other) && round != 0) return;
        JoinLeaves(tree_, norm_, block(b), block(other), heaps.bounds(),
                   [&](size_t q, uint32_t position) {
                     return heaps.Offer(q, tree_.point(q), position);
                   });
      }));
    }
    return context_.ParallelFor(
        tree_.size(), Context::RowGrain(16 * k_),
        [&](size_t begin, size_t end) {
          sink_({begin, end, heaps.Sort(begin, end), k_});
        });
  }

  const KdTree& tree_;
  const KdTree& queries_;
  Norm norm_;
  size_t k_;
  Sink sink_;
  const Context& context_;
};

}  // namespace

size_t LeafSizeFor(size_t dimensions, size_t k) {
  if (dimensions <= kMaxLaneDimensions && k <= kMaxLaneNeighbors)
    return kLaneQueries;
  return dimensions <= 6 ? 64 : dimensions <= 8 ? 128 : 256;
}

absl::Status SearchTree(const KdTree& tree, const KdTree& queries, Norm norm,
                        size_t k,
                        absl::FunctionRef<void(const NeighborLists&)> sink,
                        const Context& context) {
  return Search(tree, queries, norm, k, sink, context).Run();
}

absl::StatusOr<Matrix<uint32_t>> NearestPositions(const KdTree& tree, size_t k,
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

absl::StatusOr<Buffer<uint32_t>> Originals(const KdTree& tree,
                                           const Matrix<uint32_t>& nearest,
                                           const Context& context) {
  Buffer<uint32_t> originals(tree.size());
  RETURN_IF_ERROR(context.ParallelEach(tree.size(), 4, [&](size_t p) {
    const uint32_t other = nearest(p, 0);
    const bool same =
        std::equal(tree.point(p), tree.point(p + 1), tree.point(other));
    originals[tree.row(p)] =
        same ? std::min(tree.row(p), tree.row(other)) : tree.row(p);
  }));
  return originals;
}

}  // namespace graphinfo
