#include "core/paths/shortcuts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/paths/pair_filter.h"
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
  // `listed` is whether the queries are vertices, to which arcs may lead.
  Search(const Shortcuts& all, const std::vector<double>& least, bool listed,
         double settled, double limit)
      : tree_(all.tree_),
        power_(all.power_),
        labels_(all.labels_),
        least_(least),
        beyond_(listed ? all.least_beyond_ : least),
        floors_(listed ? all.floors_ : all.labels_),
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
  bool CheckLeaf(uint32_t node, std::vector<Hop>& found) {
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

  Hop BestTo(const double* point) {
    open_ = {{point, {limit_}}};
    Improve(point, point);
    return open_[0].best;
  }

 private:
  struct Query {
    const double* point;
    Hop best;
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
    double worst = Spread();
    while (count > 0) {
      const auto [node, bound] = stack[--count];
      if (!(bound < worst)) continue;
      const KdTree::Node& own = tree_.nodes()[node];
      if (own.is_leaf() &&
          std::ranges::none_of(open_, [&, from = node](const Query& query) {
            return Bound(from, query.point, query.point) < query.best.distance;
          }))
        continue;
      if (own.is_leaf()) {
        worst = Scan(node, low, high, worst);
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

  // Lays the queries out for the filter. Returns the worst of their distances.
  double Spread() {
    constexpr size_t kPadding = PairFilter::kPadding;
    best_.assign((open_.size() + kPadding - 1) / kPadding * kPadding, 0);
    columns_.resize(best_.size() * dimensions());
    for (size_t q = 0; q < best_.size(); ++q) {
      const Query& query = open_[std::min(q, open_.size() - 1)];
      if (q < open_.size()) best_[q] = query.best.distance;
      for (size_t j = 0; j < dimensions(); ++j)
        columns_[j * best_.size() + q] = query.point[j];
    }
    return std::ranges::max(best_);
  }

  // The cost is a whole power of the squared length times a concave one, which
  // lies above its chord between the least and the most that the boxes allow.
  void BoundCost(uint32_t node, const double* low, const double* high,
                 PairFilter& filter) const {
    const double* box = tree_.box(node);
    double least = 0;
    double most = std::numeric_limits<double>::min();
    for (size_t j = 0; j < dimensions(); ++j) {
      const double below = box[j] - high[j];
      const double above = low[j] - box[dimensions() + j];
      const double gap =
          std::max(below, above) + std::abs(std::max(below, above));
      least += gap * gap / 4;
      most += std::min(below, above) * std::min(below, above);
    }
    filter.scale = 1 / most;
    filter.power = static_cast<int>(power_.half_gamma());
    filter.intercept = power_.Exact(most) * kRounding;
    const double fraction = power_.half_gamma() - filter.power;
    if (fraction == 0) return;
    const double start = std::min(least / most, 1 - 1e-4);
    const double height = std::pow(start, fraction);
    filter.slope = filter.intercept * (1 - height) / (1 - start);
    filter.intercept *= (height - start) / (1 - start);
  }

  // Returns the new worst.
  double Scan(uint32_t node, const double* low, const double* high,
              double worst) {
    const KdTree::Node& leaf = tree_.nodes()[node];
    PairFilter filter{.dimensions = dimensions(),
                      .points = tree_.point(leaf.begin),
                      .labels = &labels_[leaf.begin],
                      .floors = &floors_[leaf.begin],
                      .sources = leaf.size(),
                      .columns = columns_.data(),
                      .best = best_.data(),
                      .queries = best_.size(),
                      .worst = worst};
    BoundCost(node, low, high, filter);
    bool improved = false;
    FilterPairs(filter, [&](size_t source, size_t q) {
      const uint32_t u = leaf.begin + source;
      if (q >= open_.size()) return;
      const double squared = ReducedDistance<Norm::kEuclidean>(
          open_[q].point, tree_.point(u), dimensions());
      if (!(labels_[u] + power_.AtLeast(squared) < best_[q])) return;
      const double distance = labels_[u] + power_.Exact(squared);
      if (!(distance < best_[q])) return;
      open_[q].best = {best_[q] = distance, u, open_[q].best.to};
      improved = true;
    });
    return improved ? std::ranges::max(best_) : worst;
  }

  const KdTree& tree_;
  const EdgePower& power_;
  const std::span<const double> labels_;
  const std::vector<double>& least_;
  const std::vector<double>& beyond_;
  const std::span<const double> floors_;
  const double settled_;
  const double limit_;
  std::vector<Query> open_;
  std::vector<double> columns_;
  std::vector<double> best_;
};

Shortcuts::Shortcuts(const KdTree& tree, const EdgePower& power,
                     std::span<const double> labels)
    : tree_(tree),
      power_(power),
      labels_(labels),
      leaves_(tree.size()),
      floors_(tree.size(), kNone),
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

absl::StatusOr<std::vector<Hop>> Shortcuts::Find(double settled, double limit,
                                                 const Context& context) {
  const std::vector<double>& least =
      std::exchange(last_limit_, limit) == limit ? least_new_ : least_;
  std::vector<std::vector<Hop>> parts;
  const auto find = [&]<size_t kDims>() {
    std::vector<uint32_t> leaves;
    Search<kDims>(*this, least, true, settled, limit).Gather(0, final_, leaves);
    const size_t grain = std::max<size_t>(1, kGrain * 16 / tree_.leaf_size());
    parts.resize(leaves.size() / grain + 1);
    return context.ParallelFor(
        leaves.size(), grain, [&](size_t begin, size_t end) {
          Search<kDims> search(*this, least, true, settled, limit);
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
  std::vector<Hop> steps;
  for (const std::vector<Hop>& part : parts)
    steps.insert(steps.end(), part.begin(), part.end());
  return steps;
}

Hop Shortcuts::BestTo(const double* point, double limit) const {
  return Search<0>(*this, least_, false, 0, limit).BestTo(point);
}

}  // namespace graphinfo
