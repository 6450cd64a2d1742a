#include "core/spatial/ball_count.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/checks.h"
#include "core/base/order.h"
#include "core/spatial/kd_tree.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/spatial/ball_count.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "core/spatial/frame-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

constexpr Doubles kD;
constexpr size_t kVectors = 4;

// Counts the nodes that lie inside a ball, and wants those that it cuts.
// Rounding is monotone, so what holds at a box's corners holds within.
template <Norm kNorm>
struct Ball {
  static double Add(double sum, double gap) {
    return kNorm == Norm::kMax ? std::max(sum, gap) : sum + gap * gap;
  }

  bool Wants(uint32_t node) {
    const size_t d = tree.dimensions();
    const double* box = tree.box(node);
    double nearest = 0;
    double farthest = 0;
    for (size_t j = 0; j < d; ++j) {
      const double below = box[j] - centre[j];
      const double above = centre[j] - box[d + j];
      nearest = Add(nearest, std::max(0.0, std::max(below, above)));
      farthest = Add(farthest, -std::min(below, above));
    }
    count += farthest < radius ? tree.nodes()[node].size() : 0;
    return nearest < radius && farthest >= radius;
  }

  HWY_INLINE void Scan(const KdTree::Node& leaf) {
    const size_t size = leaf.size();
    for (size_t first = 0; first < size; first += kVectors * kDoubleLanes) {
      DoubleVector distances[kVectors];
      for (auto& distance : distances) distance = hn::Zero(kD);
      const double* column = tree.columns(leaf) + first;
      for (size_t j = 0; j < tree.dimensions(); ++j, column += size) {
        for (size_t v = 0; v < kVectors; ++v) {
          const auto gap = hn::Sub(hn::LoadU(kD, column + v * kDoubleLanes),
                                   hn::Set(kD, centre[j]));
          distances[v] = kNorm == Norm::kMax
                             ? hn::Max(distances[v], hn::Abs(gap))
                             : hn::Add(distances[v], hn::Mul(gap, gap));
        }
      }
      uint64_t inside = 0;
      for (size_t v = 0; v < kVectors; ++v) {
        uint8_t bits[8] = {};
        hn::StoreMaskBits(kD, hn::Lt(distances[v], hn::Set(kD, radius)), bits);
        inside |= uint64_t{bits[0]} << (v * kDoubleLanes);
      }
      count += hwy::PopCount(
          inside & ((uint64_t{1} << std::min<size_t>(size - first, 63)) - 1));
    }
  }

  const KdTree& tree;
  const double* centre;
  double radius;  // Reduced.
  size_t count = 0;
};

// A pile's box is a point, so no ball cuts it.
template <Norm kNorm>
[[gnu::flatten]] size_t CountInBall(Ball<kNorm> ball) {
  LeafWalk walk(ball.tree, ball.centre);
  while (const KdTree::Node* leaf = walk.Next(ball)) ball.Scan(*leaf);
  return ball.count;
}

}  // namespace

size_t CountInTree(const KdTree& tree, Norm norm, const double* centre,
                   double reduced_radius) {
  return norm == Norm::kMax
             ? CountInBall<Norm::kMax>({tree, centre, reduced_radius})
             : CountInBall<Norm::kEuclidean>({tree, centre, reduced_radius});
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {
namespace {

HWY_EXPORT(CountInTree);

constexpr size_t kLeafSize = 128;

absl::StatusOr<Buffer<uint32_t>> CountEach(
    const KdTree& tree, const KdTree& queries, Norm norm,
    absl::FunctionRef<double(size_t row)> reduced_radius,
    const Context& context) {
  Buffer<uint32_t> counts(queries.size());
  // In many dimensions a ball reads every point.
  const size_t grain = std::clamp<size_t>(
      50'000'000 / (tree.size() * tree.dimensions()), 1, 128);
  RETURN_IF_ERROR(
      context.ParallelFor(queries.size(), grain, [&](size_t begin, size_t end) {
        for (size_t p = begin; p < end; ++p) {
          counts[queries.row(p)] = HWY_DYNAMIC_DISPATCH(CountInTree)(
              tree, norm, queries.point(p), reduced_radius(queries.row(p)));
        }
      }));
  return counts;
}

// Two binary searches a point. A batch runs in step, so that its loads overlap.
absl::StatusOr<Buffer<uint32_t>> CountOnLine(const Points& x,
                                             std::span<const double> radii,
                                             const Context& context) {
  constexpr size_t kBatch = 8;
  const size_t n = x.size();
  ASSIGN_OR_RETURN(
      const Buffer<uint32_t> order,
      AscendingOrder(n, [&](size_t i) { return x(i, 0); }, context));
  Buffer<double> values(n);
  Buffer<double> reaches(n);
  RETURN_IF_ERROR(context.ParallelEach(n, 2, [&](size_t i) {
    values[i] = x(order[i], 0);
    reaches[i] = radii[order[i]];
  }));
  Buffer<uint32_t> counts(n);
  const auto count = [&](size_t batch) {
    // The lowest and highest positions known to be inside.
    std::array<size_t, kBatch> low;
    std::array<size_t, kBatch> high{};
    low.fill(n - 1);
    for (size_t left = n; left > 1; left -= left / 2) {
      const size_t step = left / 2;
      for (size_t b = 0; b < kBatch; ++b) {
        const size_t i = std::min(batch * kBatch + b, n - 1);
        high[b] += step * static_cast<size_t>(
                              values[high[b] + step] - values[i] < reaches[i]);
        low[b] -= step * static_cast<size_t>(values[i] - values[low[b] - step] <
                                             reaches[i]);
      }
    }
    for (size_t b = 0; b < std::min(kBatch, n - batch * kBatch); ++b)
      counts[order[batch * kBatch + b]] = high[b] - low[b] + 1;
  };
  RETURN_IF_ERROR(context.ParallelEach((n + kBatch - 1) / kBatch, 64, count));
  return counts;
}

}  // namespace

absl::StatusOr<Buffer<uint32_t>> CountWithin(const Points& x,
                                             std::span<const double> radii,
                                             const Context& context) {
  if (x.dimensions() == 1) return CountOnLine(x, radii, context);
  ASSIGN_OR_RETURN(const KdTree tree, KdTree::Build(x, 1, kLeafSize, context));
  return CountEach(
      tree, tree, Norm::kMax, [&](size_t row) { return radii[row]; }, context);
}

absl::StatusOr<Buffer<uint32_t>> CountNear(const Points& x,
                                           const Points& queries, double radius,
                                           const Context& context) {
  ASSIGN_OR_RETURN(const double magnitude, CheckPoints(x, 1, context));
  ASSIGN_OR_RETURN(const double query_magnitude,
                   CheckPoints(queries, 1, context));
  const double scale = KdTree::ScaleFor(std::max(magnitude, query_magnitude));
  ASSIGN_OR_RETURN(const KdTree tree,
                   KdTree::Build(x, scale, kLeafSize, context));
  ASSIGN_OR_RETURN(const KdTree query_tree,
                   KdTree::Build(queries, scale, kLeafSize, context));
  const double beyond = std::nextafter(std::pow(radius * scale, 2), HUGE_VAL);
  return CountEach(
      tree, query_tree, Norm::kEuclidean, [&](size_t) { return beyond; },
      context);
}

}  // namespace graphinfo
#endif
