#include "core/spatial/kd_tree.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace graphinfo {
namespace {

// Below this depth nodes are halved blindly, which bounds the work on data
// that every plane splits unevenly.
constexpr size_t kPlaneDepth = KdTree::kMaxDepth - 40;
// Nodes of up to this many leaves are cut at an exact rank, to fill them.
constexpr size_t kExactLeaves = 6;
constexpr size_t kSampleSize = 48;
constexpr size_t kForkValues = size_t{1} << 14;

// The value of the given rank, and how many values are below it. Quickselect,
// with partitions that do not branch on the data.
std::pair<double, size_t> Select(std::span<double> values, size_t rank) {
  size_t low = 0;
  size_t high = values.size();
  const auto move_to_front = [&](auto belongs) {
    size_t cut = low;
    for (size_t i = low; i < high; ++i) {
      const double value = values[i];
      values[i] = values[cut];
      values[cut] = value;
      cut += static_cast<size_t>(belongs(value));
    }
    return cut;
  };
  while (true) {
    const double a = values[low];
    const double b = values[(low + high) / 2];
    const double pivot =
        std::max(std::min(a, b), std::min(std::max(a, b), values[high - 1]));
    const size_t below = move_to_front([=](double v) { return v < pivot; });
    if (rank < below) {
      high = below;
    } else if (below > low) {
      low = below;
    } else {
      low = move_to_front([=](double v) { return v == pivot; });
      if (rank < low) return {pivot, below};
    }
  }
}

}  // namespace

// Splits nodes by copying their points between two buffers.
class KdTree::Builder {
 public:
  Builder(KdTree& tree, const Context& context)
      : tree_(tree),
        context_(context),
        spare_rows_(tree.size()),
        points_{tree.points_.data(), tree.columns_.data()},
        rows_{tree.rows_.data(), spare_rows_.data()} {}

  void Run() {
    const Part all{0, static_cast<uint32_t>(tree_.size()), 0};
    tree_.nodes_.reserve(3 * tree_.size() / tree_.leaf_size_ + 1);
    switch (tree_.dimensions_) {
      case 1:
        return Grow<1>(all, tree_.nodes_);
      case 2:
        return Grow<2>(all, tree_.nodes_);
      case 3:
        return Grow<3>(all, tree_.nodes_);
      case 4:
        return Grow<4>(all, tree_.nodes_);
      case 5:
        return Grow<5>(all, tree_.nodes_);
      default:
        return Grow<0>(all, tree_.nodes_);
    }
  }

 private:
  struct Part {
    uint32_t begin;
    uint32_t end;
    size_t depth;

    size_t size() const { return end - begin; }
    size_t buffer() const { return depth % 2; }
  };

  // Points below `split` go to the lower child, as do the first `ties` on it.
  struct Plane {
    uint32_t axis;
    double split;
    ptrdiff_t ties;
  };

  struct Extent {
    uint32_t axis;
    double low;
    double high;
  };

  // kDims is the dimension, or 0 where it is known only at run time.
  template <size_t kDims>
  size_t Dimensions() const {
    return kDims == 0 ? tree_.dimensions_ : kDims;
  }

  // The widest axis among every `stride`-th point.
  template <size_t kDims>
  Extent WidestAxis(const Part& part, size_t stride) const {
    const size_t d = Dimensions<kDims>();
    const double* points = points_[part.buffer()];
    Extent widest{0, 0, 0};
    constexpr size_t kBatch = kDims == 0 ? 16 : kDims;
    for (size_t first = 0; first < d && !context_.stopped(); first += kBatch) {
      // A short last batch reads into the next point, and ignores that.
      std::array<double, kBatch> low;
      std::copy_n(points + part.begin * d + first, kBatch, low.begin());
      std::array<double, kBatch> high = low;
      const size_t count = kDims == 0 ? std::min(kBatch, d - first) : kDims;
      for (size_t i = part.begin; i < part.end; i += stride) {
        for (size_t j = 0; j < count; ++j) {
          const double value = points[i * d + first + j];
          low[j] = value < low[j] ? value : low[j];
          high[j] = value > high[j] ? value : high[j];
        }
      }
      for (size_t j = 0; j < count; ++j) {
        if (high[j] - low[j] > widest.high - widest.low) {
          widest = {static_cast<uint32_t>(first + j), low[j], high[j]};
        }
      }
    }
    return widest;
  }

  // Nothing if all the points are the same.
  template <size_t kDims>
  std::optional<Plane> ChoosePlane(const Part& part) const {
    const size_t leaf_size = tree_.leaf_size_;
    const bool exact = part.size() <= kExactLeaves * leaf_size;
    const size_t stride = exact ? 1 : part.size() / kSampleSize | 1;
    Extent extent = WidestAxis<kDims>(part, stride);
    if (extent.low == extent.high) extent = WidestAxis<kDims>(part, 1);
    if (extent.low == extent.high) return std::nullopt;

    absl::InlinedVector<double, 128> values((part.size() - 1) / stride + 1);
    const size_t d = Dimensions<kDims>();
    const double* axis = points_[part.buffer()] + part.begin * d + extent.axis;
    for (size_t i = 0; i < values.size(); ++i) values[i] = axis[i * stride * d];
    if (exact) {
      const size_t rank =
          (part.size() + leaf_size - 1) / leaf_size / 2 * leaf_size;
      const auto [split, below] = Select({values.data(), values.size()}, rank);
      return Plane{extent.axis, split, static_cast<ptrdiff_t>(rank - below)};
    }
    // Halfway from the median to the midrange, which cuts off sparse tails and
    // finds gaps while keeping the tree shallow.
    const double median =
        Select({values.data(), values.size()}, values.size() / 2).first;
    double split =
        std::midpoint(median, std::midpoint(extent.low, extent.high));
    // Equal values stay on one side, so that copies end in one pile.
    if (split == extent.low) split = std::nextafter(split, extent.high);
    return Plane{extent.axis, split, 0};
  }

  // Moves the part to the other buffer, and returns where its upper side
  // starts.
  template <size_t kDims>
  uint32_t Partition(const Part& part, const Plane& plane) const {
    const size_t d = Dimensions<kDims>();
    const double* from = points_[part.buffer()];
    double* to = points_[1 - part.buffer()];
    const uint32_t* from_rows = rows_[part.buffer()];
    uint32_t* to_rows = rows_[1 - part.buffer()];
    const double split = plane.split;
    const double* axis = from + plane.axis;
    ptrdiff_t ties = plane.ties;
    size_t lower = part.begin;
    size_t upper = part.end - 1;
    const size_t grain = Context::RowGrain(d);
    for (size_t i = part.begin; i < part.end && !context_.stopped();) {
      for (const size_t end = std::min<size_t>(i + grain, part.end); i < end;
           ++i) {
        size_t is_lower = axis[i * d] < split;
        if (ties > 0 && axis[i * d] == split) [[unlikely]] {
          is_lower = 1;
          --ties;
        }
        const size_t target = upper ^ ((lower ^ upper) & -is_lower);
        std::memcpy(to + target * d, from + i * d, d * sizeof(double));
        to_rows[target] = from_rows[i];
        lower += is_lower;
        upper += is_lower - 1;
      }
    }
    return static_cast<uint32_t>(lower);
  }

  void PlaceLeaf(const Part& part) const {
    const size_t d = tree_.dimensions_;
    if (part.buffer() != 0) {
      std::copy_n(points_[1] + part.begin * d, part.size() * d,
                  points_[0] + part.begin * d);
      std::copy_n(rows_[1] + part.begin, part.size(), rows_[0] + part.begin);
    }
    // Partitions keep or reverse the order of copies, so a sort is rare.
    uint32_t* const rows = rows_[0];
    if (part.size() > tree_.leaf_size_ &&
        rows[part.begin] > rows[part.end - 1]) {
      std::reverse(rows + part.begin, rows + part.end);
    }
    if (part.size() > tree_.leaf_size_ &&
        !std::is_sorted(rows + part.begin, rows + part.end)) {
      std::sort(rows + part.begin, rows + part.end);
    }
  }

  // Appends the subtree over `part`.
  template <size_t kDims>
  void Grow(const Part& part, std::vector<Node>& nodes) const {
    const size_t self = nodes.size();
    nodes.push_back({part.begin, part.end});
    std::optional<Plane> plane;
    if (part.size() > tree_.leaf_size_) plane = ChoosePlane<kDims>(part);
    if (context_.stopped()) return;
    if (!plane) return PlaceLeaf(part);

    uint32_t middle = Partition<kDims>(part, *plane);
    if (context_.stopped()) return;
    if (part.depth >= kPlaneDepth) middle = part.begin + part.size() / 2;
    nodes[self].axis = plane->axis;
    nodes[self].split = plane->split;
    const Part lower{part.begin, middle, part.depth + 1};
    const Part upper{middle, part.end, part.depth + 1};
    if (part.size() * tree_.dimensions_ < kForkValues) {
      Grow<kDims>(lower, nodes);
      nodes[self].upper_offset = nodes.size() - self;
      return Grow<kDims>(upper, nodes);
    }
    std::vector<Node> upper_nodes;
    upper_nodes.reserve(3 * upper.size() / tree_.leaf_size_ + 1);
    Context::Fork([&] { Grow<kDims>(lower, nodes); },
                  [&] { Grow<kDims>(upper, upper_nodes); });
    nodes[self].upper_offset = nodes.size() - self;
    nodes.insert(nodes.end(), upper_nodes.begin(), upper_nodes.end());
  }

  KdTree& tree_;
  const Context& context_;
  Buffer<uint32_t> spare_rows_;
  std::array<double*, 2> points_;
  std::array<uint32_t*, 2> rows_;
};

double KdTree::ScaleFor(double magnitude) {
  if (magnitude == 0) return 1;
  return std::ldexp(1.0, std::min(480 - std::ilogb(magnitude), 1000));
}

absl::StatusOr<KdTree> KdTree::Build(const Points& x, double scale,
                                     size_t leaf_size, const Context& context) {
  const size_t d = x.dimensions();
  KdTree tree;
  tree.dimensions_ = d;
  tree.leaf_size_ = leaf_size;
  tree.rows_ = Buffer<uint32_t>(x.size());
  for (Buffer<double>* values : {&tree.points_, &tree.columns_}) {
    *values = Buffer<double>(x.size() * d + kPadding);
    std::fill(values->end() - kPadding, values->end(), 0);
  }
  RETURN_IF_ERROR(context.ParallelFor(
      x.size(), Context::RowGrain(d), [&](size_t begin, size_t end) {
        std::transform(x.row(begin), x.row(end), &tree.points_[begin * d],
                       [scale](double value) { return value * scale; });
        for (size_t i = begin; i < end; ++i) tree.rows_[i] = i;
      }));
  Builder(tree, context).Run();
  RETURN_IF_ERROR(context.status());
  RETURN_IF_ERROR(tree.Finish(context));
  return tree;
}

void KdTree::FinishLeaf(uint32_t node) {
  const size_t d = dimensions_;
  const Node& leaf = nodes_[node];
  const size_t count = std::min(leaf.size(), leaf_size_);
  const double* points = point(leaf.begin);
  double* column = &columns_[leaf.begin * d];
  for (size_t j = 0; j < d; ++j, column += count) {
    double low = points[j];
    double high = low;
    for (size_t i = 0; i < count; ++i) {
      const double value = points[i * d + j];
      column[i] = value;
      low = low < value ? low : value;
      high = high > value ? high : value;
    }
    boxes_[node * 2 * d + j] = low;
    boxes_[node * 2 * d + d + j] = high;
  }
}

absl::Status KdTree::Finish(const Context& context) {
  const size_t d = dimensions_;
  for (uint32_t node = 0; node < nodes_.size(); ++node) {
    nodes_[node].first_leaf = leaves_.size();
    if (nodes_[node].is_leaf()) leaves_.push_back(node);
  }
  boxes_ = Buffer<double>(nodes_.size() * 2 * d + kPadding);
  std::fill(boxes_.end() - kPadding, boxes_.end(), 0);
  RETURN_IF_ERROR(context.ParallelFor(leaves_.size(),
                                      Context::RowGrain(d * leaf_size_),
                                      [&](size_t begin, size_t end) {
                                        for (size_t i = begin; i < end; ++i)
                                          FinishLeaf(leaves_[i]);
                                      }));
  return context.SerialFor(
      nodes_.size(), Context::RowGrain(d), [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
          const size_t node = nodes_.size() - 1 - i;
          if (nodes_[node].is_leaf()) continue;
          const size_t second = node + nodes_[node].upper_offset;
          nodes_[node].leaf_count =
              nodes_[node + 1].leaf_count + nodes_[second].leaf_count;
          const double* lower = box(node + 1);
          const double* upper = box(second);
          double* both = &boxes_[node * 2 * d];
          for (size_t j = 0; j < d; ++j) {
            both[j] = std::min(lower[j], upper[j]);
            both[d + j] = std::max(lower[d + j], upper[d + j]);
          }
        }
      });
}

}  // namespace graphinfo
