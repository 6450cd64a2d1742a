// Boruvka's algorithm: in each round, every component takes its shortest edge
// out.
//
// A point's first listed neighbour outside its component is its exact shortest
// edge out. Once its list is used up, the last distance is a lower bound, and
// the tree is searched only if that bound could still beat the component's
// best. The largest component, whose search would cost the most, sits out.

#include "core/spatial/boruvka.h"

#include <algorithm>
#include <atomic>
#include <limits>

#include <utility>

#include "absl/container/inlined_vector.h"
#include "core/spatial/neighbor.h"
#include "core/spatial/norm.h"
#include "core/spatial/tile_search.h"

namespace graphinfo {
namespace {

constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();
constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr size_t kGrain = 4096;
// A search for fewer points than this costs about the same.
constexpr size_t kMinGroup = 32;

// The edges of earlier forests. Each point names its parent in each of them,
// so a look-up takes the same time at any degree.
class UsedEdges {
 public:
  UsedEdges(size_t points, size_t forests) : parents_(points, forests) {}

  bool empty() const { return count_ == 0; }

  bool Contains(uint32_t a, uint32_t b) const {
    bool found = false;
    for (size_t f = 0; f < count_; ++f) {
      found |= parents_(a, f) == b;
      found |= parents_(b, f) == a;
    }
    return found;
  }

  // Roots the forest by peeling leaves: the xor of a point's neighbours is its
  // parent once its children are gone.
  absl::Status Add(std::span<const TreeEdge> forest, const Context& context) {
    struct Links {
      uint32_t degree = 0;
      uint32_t neighbors = 0;
    };
    std::vector<Links> links(parents_.rows());
    RETURN_IF_ERROR(
        context.SerialFor(forest.size(), kGrain, [&](size_t begin, size_t end) {
          for (const TreeEdge& edge : forest.subspan(begin, end - begin)) {
            ++links[edge.from].degree;
            links[edge.from].neighbors ^= edge.to;
            ++links[edge.to].degree;
            links[edge.to].neighbors ^= edge.from;
          }
        }));
    // A peeled point keeps its parent; a root ends with degree 0.
    RETURN_IF_ERROR(
        context.SerialFor(links.size(), kGrain, [&](size_t begin, size_t end) {
          for (uint32_t start = begin; start < end; ++start) {
            for (uint32_t leaf = start; links[leaf].degree == 1;) {
              const uint32_t parent = links[leaf].neighbors;
              links[leaf].degree = kNone;
              --links[parent].degree;
              links[parent].neighbors ^= leaf;
              leaf = parent;
            }
          }
        }));
    const size_t column = count_++;
    return context.ParallelFor(
        links.size(), kGrain, [&](size_t begin, size_t end) {
          for (size_t p = begin; p < end; ++p) {
            parents_(p, column) =
                links[p].degree == 0 ? kNone : links[p].neighbors;
          }
        });
  }

 private:
  Matrix<uint32_t> parents_;
  size_t count_ = 0;
};

class Boruvka {
 public:
  Boruvka(const KdTree& tree, const Matrix<uint32_t>& nearest,
          const UsedEdges& used, const Context& context)
      : tree_(tree),
        nearest_(nearest),
        used_(used),
        context_(context),
        n_(tree.size()),
        component_(n_),
        target_(n_),
        reach_(n_ + 1),
        cursor_(n_),
        best_(n_),
        merged_(n_),
        sizes_(n_),
        node_component_(tree.nodes().size()) {}

  absl::StatusOr<Buffer<TreeEdge>> Run() {
    edges_ = Buffer<TreeEdge>(n_ - 1);
    edge_count_ = 0;
    components_ = n_;
    largest_ = kNone;
    reach_[n_] = kNever;
    std::fill(node_component_.begin(), node_component_.end(), kNone);
    RETURN_IF_ERROR(
        context_.ParallelFor(n_, kGrain, [&](size_t begin, size_t end) {
          for (uint32_t p = begin; p < end; ++p) {
            component_[p] = p;
            target_[p] = p;
            reach_[p] = 0;
            cursor_[p] = 0;
            best_[p] = n_;
            sizes_[p] = 1;
          }
        }));
    while (components_ > 1) {
      RETURN_IF_ERROR(ProposeFromLists());
      RETURN_IF_ERROR(ProposeFromSearches());
      const size_t before = edge_count_;
      RETURN_IF_ERROR(Merge());
      if (edge_count_ == before) break;  // No edge is left between them.
      RETURN_IF_ERROR(Relabel());
    }
    edges_.Truncate(edge_count_);
    return std::move(edges_);
  }

 private:
  double Between(uint32_t a, uint32_t b) const {
    return ReducedDistance(Norm::kEuclidean, tree_.point(a), tree_.point(b),
                           tree_.dimensions());
  }

  bool Leaves(uint32_t from, uint32_t to) const {
    return component_[from] != component_[to] && !used_.Contains(from, to);
  }

  double BestReach(uint32_t component) {
    return reach_[std::atomic_ref(best_[component])
                      .load(std::memory_order_acquire)];
  }

  // Whether a's edge ranks before b's.
  bool Beats(uint32_t a, uint32_t b) const {
    if (reach_[a] != reach_[b]) return reach_[a] < reach_[b];
    const auto rows = [&](uint32_t p) {
      return std::pair<uint32_t, uint32_t>(
          std::minmax(tree_.row(p), tree_.row(target_[p])));
    };
    return rows(a) < rows(b);
  }

  // Enters p's edge, which must not change for the rest of the round.
  void Propose(uint32_t p) {
    std::atomic_ref best(best_[component_[p]]);
    uint32_t rival = best.load(std::memory_order_acquire);
    while (Beats(p, rival) && !best.compare_exchange_weak(rival, p)) {
    }
  }

  // Moves p's target to its next listed neighbour outside, if there is one.
  void Advance(uint32_t p) {
    const size_t k = nearest_.columns();
    const uint32_t* list = nearest_.row(p);
    size_t next = cursor_[p];
    if (next == k) {
      target_[p] = kNone;
      return;
    }
    while (next < k && !Leaves(p, list[next])) ++next;
    target_[p] = next < k ? list[next] : kNone;
    cursor_[p] = std::min(next + 1, k);
    reach_[p] = Between(p, list[cursor_[p] - 1]);
  }

  bool MayWin(uint32_t p) {
    return component_[p] != largest_ && reach_[p] <= BestReach(component_[p]);
  }

  absl::Status ProposeFromLists() {
    return context_.ParallelFor(n_, kGrain, [&](size_t begin, size_t end) {
      for (uint32_t p = begin; p < end; ++p) {
        if (target_[p] == kNone || !MayWin(p)) continue;
        if (component_[target_[p]] == component_[p]) Advance(p);
        if (target_[p] != kNone) Propose(p);
      }
    });
  }

  absl::Status ProposeFromSearches() {
    const auto leaves = tree_.leaves();
    const size_t group_size = std::max(kMinGroup, tree_.leaf_size());
    const size_t grain = 1024 / tree_.leaf_size();
    return context_.ParallelFor(
        leaves.size(), grain, [&](size_t begin, size_t end) {
          std::vector<uint32_t> group;
          for (const uint32_t node : leaves.subspan(begin, end - begin)) {
            const KdTree::Node& leaf = tree_.nodes()[node];
            if (node_component_[node] == largest_ && largest_ != kNone)
              continue;
            for (uint32_t p = leaf.begin; p < leaf.end; ++p) {
              if (target_[p] == kNone && MayWin(p) && reach_[p] != kNever)
                  [[unlikely]] {
                group.push_back(p);
                if (group.size() == group_size) Search(group);
              }
            }
          }
          if (!group.empty()) Search(group);
        });
  }

  // Finds the shortest edge out of each point of the group that could win,
  // and empties the group.
  void Search(std::vector<uint32_t>& group) {
    const size_t count = group.size();
    absl::InlinedVector<const double*, kMinGroup> points(count);
    absl::InlinedVector<double, kMinGroup> bounds(count);
    absl::InlinedVector<uint32_t, kMinGroup> components(count);
    absl::InlinedVector<Neighbor, kMinGroup> found(count,
                                                   {kNever, kNone, kNone});
    for (size_t q = 0; q < count; ++q) {
      points[q] = tree_.point(group[q]);
      components[q] = component_[group[q]];
      bounds[q] = BestReach(components[q]);
    }
    const auto offer = [&](size_t q, uint32_t position) {
      if (!Leaves(group[q], position)) return true;
      const Neighbor offered{Between(group[q], position), tree_.row(position),
                             position};
      if (offered.reduced_distance > bounds[q] || !(offered < found[q]))
        return false;
      found[q] = offered;
      for (size_t other = 0; other < count; ++other) {
        if (components[other] == components[q]) {
          bounds[other] = std::min(bounds[other], offered.reduced_distance);
        }
      }
      return false;
    };
    SearchInTiles(tree_, Norm::kEuclidean,
                  {{points.data(), count},
                   {bounds.data(), count},
                   {components.data(), count},
                   node_component_},
                  offer, context_);
    for (size_t q = 0; q < count; ++q) {
      const uint32_t p = group[q];
      reach_[p] = std::max(reach_[p], bounds[q]);
      if (found[q].position != kNone &&
          found[q].reduced_distance == bounds[q]) {
        target_[p] = found[q].position;
        Propose(p);
      }
    }
    group.clear();
  }

  uint32_t Root(uint32_t c) {
    while (merged_[c] != c) c = merged_[c] = merged_[merged_[c]];
    return c;
  }

  // Adds each component's best edge, and leaves its new number in merged_.
  absl::Status Merge() {
    RETURN_IF_ERROR(context_.ParallelEach(components_, 1,
                                          [&](size_t c) { merged_[c] = c; }));
    RETURN_IF_ERROR(
        context_.SerialFor(components_, kGrain, [&](size_t begin, size_t end) {
          for (uint32_t c = begin; c < end; ++c) {
            const uint32_t p = std::exchange(best_[c], n_);
            if (p == n_) continue;
            const uint32_t a = Root(c);
            const uint32_t b = Root(component_[target_[p]]);
            // Two components that chose the same edge add it once.
            merged_[std::max(a, b)] = std::min(a, b);
            if (a != b) edges_[edge_count_++] = {reach_[p], p, target_[p]};
          }
        }));
    // A parent has a lower number than its child, so it is renumbered first.
    uint32_t count = 0;
    largest_ = 0;
    RETURN_IF_ERROR(
        context_.SerialFor(components_, kGrain, [&](size_t begin, size_t end) {
          for (uint32_t c = begin; c < end; ++c) {
            const uint32_t size = std::exchange(sizes_[c], 0);
            const uint32_t number =
                merged_[c] == c ? count++ : merged_[merged_[c]];
            merged_[c] = number;
            sizes_[number] += size;
            if (sizes_[number] > sizes_[largest_]) largest_ = number;
          }
        }));
    components_ = count;
    return absl::OkStatus();
  }

  absl::Status Relabel() {
    const auto nodes = tree_.nodes();
    const auto leaves = tree_.leaves();
    RETURN_IF_ERROR(
        context_.ParallelFor(leaves.size(), 256, [&](size_t begin, size_t end) {
          for (const uint32_t node : leaves.subspan(begin, end - begin)) {
            const uint32_t first = merged_[component_[nodes[node].begin]];
            uint32_t differences = 0;
            for (size_t p = nodes[node].begin, stop = nodes[node].end; p < stop;
                 ++p) {
              component_[p] = merged_[component_[p]];
              differences |= component_[p] ^ first;
            }
            node_component_[node] = differences == 0 ? first : kNone;
          }
        }));
    for (size_t node = nodes.size(); node-- > 0;) {
      if (nodes[node].is_leaf()) continue;
      const uint32_t lower = node_component_[node + 1];
      const uint32_t upper = node_component_[node + nodes[node].upper_offset];
      node_component_[node] = lower == upper ? lower : kNone;
    }
    return absl::OkStatus();
  }

  const KdTree& tree_;
  const Matrix<uint32_t>& nearest_;
  const UsedEdges& used_;
  const Context& context_;
  uint32_t n_;

  // By position. No edge out of p is shorter than reach_[p]. target_[p], unless
  // it is kNone or has since joined p, is the other end of the shortest.
  Buffer<uint32_t> component_;
  Buffer<uint32_t> target_;
  Buffer<double> reach_;
  Buffer<uint16_t> cursor_;  // How much of p's list is used up.

  // By component.
  Buffer<uint32_t> best_;  // The point with the best edge so far, or n_.
  Buffer<uint32_t> merged_;
  Buffer<uint32_t> sizes_;
  size_t components_ = 0;
  uint32_t largest_ = kNone;

  // The component that holds all of a node, or kNone.
  std::vector<uint32_t> node_component_;
  Buffer<TreeEdge> edges_;
  size_t edge_count_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<Buffer<TreeEdge>>> DisjointForests(
    const KdTree& tree, const Matrix<uint32_t>& nearest, size_t count,
    const Context& context) {
  std::vector<Buffer<TreeEdge>> forests(count);
  UsedEdges used(tree.size(), count - 1);
  Boruvka boruvka(tree, nearest, used, context);
  for (size_t f = 0; f < count; ++f) {
    if (f > 0) RETURN_IF_ERROR(used.Add(forests[f - 1], context));
    ASSIGN_OR_RETURN(forests[f], boruvka.Run());
  }
  return forests;
}

}  // namespace graphinfo
