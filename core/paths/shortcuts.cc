#include "core/paths/shortcuts.h"

#include <algorithm>
#include <array>

#include "core/spatial/norm.h"

namespace graphinfo {
namespace {

// Nodes with more leaves are asked as a whole whether anything can reach them.
constexpr uint32_t kFewLeaves = 8;
constexpr size_t kGrain = 32;
// Gaps to boxes are summed in another order than distances.
constexpr double kRounding = 1 - 1e-9;

}  // namespace

// kDims is 0 for any number.
template <size_t kDims>
class Shortcuts::Search {
 public:
  Search(const Shortcuts& all, const std::vector<double>& least,
         const std::vector<double>& beyond, double settled, double limit)
      : tree_(all.tree_),
        power_(all.power_),
        labels_(all.labels_),
        least_(least),
        beyond_(beyond),
        settled_(settled),
        limit_(limit) {}

  // The leaves that may hold a vertex with a shortcut.
  void Gather(uint32_t node, std::vector<uint8_t>& final,
              std::vector<uint32_t>& leaves) const {
    const KdTree::Node& own = tree_.nodes()[node];
    if (final[node] != 0) return;
    if (own.is_leaf()) return leaves.push_back(node);
    if (own.leaf_count >= kFewLeaves && !MayReach(0, node)) return;
    Gather(node + 1, final, leaves);
    Gather(node + own.upper_offset, final, leaves);
    final[node] = final[node + 1] & final[node + own.upper_offset];
  }

  // Returns whether all of the leaf is final.
  bool CheckLeaf(uint32_t node, std::vector<Step>& found) {
    const KdTree::Node& leaf = tree_.nodes()[node];
    open_.clear();
    for (uint32_t v = leaf.begin; v < leaf.end; ++v) {
      if (labels_[v] >= settled_)
        open_.push_back(
            {tree_.point(v), {std::min(labels_[v], limit_), kNoVertex, v}});
    }
    if (open_.empty()) return true;
    Improve(tree_.box(node), tree_.box(node) + dimensions());
    for (const Query& query : open_) {
      if (query.best.from != kNoVertex) found.push_back(query.best);
    }
    return false;
  }

  Step BestTo(const double* point) {
    open_ = {{point, {limit_}}};
    Improve(point, point);
    return open_[0].best;
  }

 private:
  struct Query {
    const double* point;
    Step best;
  };

  size_t dimensions() const { return kDims > 0 ? kDims : tree_.dimensions(); }

  // No way through the node to the box is shorter.
  double Bound(uint32_t node, const double* low, const double* high) const {
    const double* box = tree_.box(0) + node * 2 * dimensions();
    double squared = 0;
    for (size_t j = 0; j < dimensions(); ++j) {
      const double gap =
          std::max(box[j] - high[j], low[j] - box[dimensions() + j]);
      const double outside = gap + std::abs(gap);  // Twice it, with no branch.
      squared += outside * outside;
    }
    return std::max(beyond_[node],
                    least_[node] + power_.AtLeast(squared * (kRounding / 4)));
  }

  bool MayReach(uint32_t from, uint32_t to) const {
    if (std::max(least_[to], beyond_[to]) < limit_) return true;
    if (!(Bound(from, tree_.box(to), tree_.box(to) + dimensions()) < limit_))
      return false;
    const KdTree::Node& own = tree_.nodes()[from];
    return own.leaf_count * 4 <= tree_.nodes()[to].leaf_count ||
           own.is_leaf() || MayReach(from + 1, to) ||
           MayReach(from + own.upper_offset, to);
  }

  // For the queries in open_, which lie in the box.
  void Improve(const double* low, const double* high) {
    struct Pending {
      uint32_t node;
      double bound;
    };
    std::array<Pending, KdTree::kMaxDepth + 2> stack;
    size_t count = 0;
    stack[count++] = {0, least_[0]};
    double worst = 0;
    for (const Query& query : open_)
      worst = std::max(worst, query.best.distance);
    while (count > 0) {
      const auto [node, bound] = stack[--count];
      if (!(bound < worst)) continue;
      const KdTree::Node& own = tree_.nodes()[node];
      if (own.is_leaf()) {
        worst = Scan(node);
        continue;
      }
      Pending first{node + 1, Bound(node + 1, low, high)};
      Pending second{node + own.upper_offset,
                     Bound(node + own.upper_offset, low, high)};
      if (second.bound < first.bound) std::swap(first, second);
      stack[count] = second;
      count += second.bound < worst ? 1 : 0;
      stack[count] = first;
      count += first.bound < worst ? 1 : 0;
    }
  }

  // Returns the worst of the queries' distances.
  double Scan(uint32_t node) {
    const KdTree::Node& leaf = tree_.nodes()[node];
    wanted_.resize(open_.size());
    size_t count = 0;
    for (Query& query : open_) {
      wanted_[count] = &query;
      count +=
          Bound(node, query.point, query.point) < query.best.distance ? 1 : 0;
    }
    for (Query* query : std::span(wanted_).first(count)) {
      for (uint32_t u = leaf.begin; u < leaf.end; ++u) {
        const double squared = ReducedDistance<Norm::kEuclidean>(
            query->point, tree_.point(0) + u * dimensions(), dimensions());
        if (!(labels_[u] + power_.AtLeast(squared) < query->best.distance))
            [[likely]]
          continue;
        const double distance = labels_[u] + power_.Exact(squared);
        if (distance < query->best.distance)
          query->best = {distance, u, query->best.to};
      }
    }
    double worst = 0;
    for (const Query& query : open_)
      worst = std::max(worst, query.best.distance);
    return worst;
  }

  const KdTree& tree_;
  const EdgePower& power_;
  const std::span<const double> labels_;
  const std::vector<double>& least_;
  const std::vector<double>& beyond_;
  const double settled_;
  const double limit_;
  std::vector<Query> open_;
  std::vector<Query*> wanted_;
};

Shortcuts::Shortcuts(const KdTree& tree, const EdgePower& power,
                     std::span<const double> labels)
    : tree_(tree),
      power_(power),
      labels_(labels),
      leaves_(tree.size()),
      parents_(tree.nodes().size()),
      least_(parents_.size(), kNone),
      least_new_(least_),
      least_beyond_(least_),
      final_(parents_.size()) {
  for (uint32_t node = 0; node < parents_.size(); ++node) {
    const KdTree::Node& own = tree.nodes()[node];
    if (own.is_leaf()) {
      std::fill(&leaves_[own.begin], &leaves_[own.end], node);
    } else {
      parents_[node + 1] = parents_[node + own.upper_offset] = node;
    }
  }
}

absl::StatusOr<std::vector<Step>> Shortcuts::Find(double settled, double limit,
                                                  const Context& context) {
  const std::vector<double>& least =
      std::exchange(last_limit_, limit) == limit ? least_new_ : least_;
  std::vector<std::vector<Step>> parts;
  const auto find = [&]<size_t kDims>() {
    std::vector<uint32_t> leaves;
    Search<kDims>(*this, least, least_beyond_, settled, limit)
        .Gather(0, final_, leaves);
    const size_t grain = std::max<size_t>(1, kGrain * 16 / tree_.leaf_size());
    parts.resize(leaves.size() / grain + 1);
    return context.ParallelFor(
        leaves.size(), grain, [&](size_t begin, size_t end) {
          Search<kDims> search(*this, least, least_beyond_, settled, limit);
          for (size_t i = begin; i < end && !context.stopped(); ++i)
            final_[leaves[i]] =
                search.CheckLeaf(leaves[i], parts[begin / grain]);
        });
  };
  RETURN_IF_ERROR(tree_.dimensions() == 2   ? find.operator()<2>()
                  : tree_.dimensions() == 3 ? find.operator()<3>()
                                            : find.operator()<0>());
  RETURN_IF_ERROR(context.status());
  for (const uint32_t node : touched_) least_new_[node] = kNone;
  touched_.clear();
  std::vector<Step> steps;
  for (const std::vector<Step>& part : parts)
    steps.insert(steps.end(), part.begin(), part.end());
  return steps;
}

Step Shortcuts::BestTo(const double* point, double limit) const {
  // No arc leads to the point, so there is no floor.
  return Search<0>(*this, least_, least_, 0, limit).BestTo(point);
}

}  // namespace graphinfo
