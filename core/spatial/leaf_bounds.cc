#include "core/spatial/leaf_bounds.h"

#include <algorithm>
#include <array>
#include <limits>

#include "core/base/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/spatial/leaf_bounds.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "core/spatial/frame-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

constexpr Floats kF;
constexpr size_t kVectors = 4;
constexpr size_t kWidth = kVectors * kLanes;
constexpr size_t kMaxK = 64;

// The k-th least float distance from each of kWidth points, one in each lane,
// to the `count` points of the leaf.
template <Norm kNorm>
void KthDistances(const float* columns, size_t count, size_t d, size_t first,
                  size_t k, float* out) {
  FloatVector least[kMaxK][kVectors];
  for (size_t rank = 0; rank < k; ++rank) {
    for (auto& distance : least[rank]) distance = hn::Set(kF, kInfinity);
  }
  for (size_t i = 0; i < count; ++i) {
    FloatVector carried[kVectors];
    for (auto& distance : carried) distance = hn::Zero(kF);
    for (const float* column = columns; column < columns + d * count;
         column += count) {
      for (size_t v = 0; v < kVectors; ++v) {
        carried[v] = AddGap<kNorm>(
            carried[v], hn::Sub(hn::Set(kF, column[i]),
                                hn::LoadU(kF, column + first + v * kLanes)));
      }
    }
    for (size_t rank = 0; rank < k; ++rank) {
      for (size_t v = 0; v < kVectors; ++v) {
        const FloatVector kept = least[rank][v];
        least[rank][v] = hn::Min(kept, carried[v]);
        carried[v] = hn::Max(kept, carried[v]);
      }
    }
  }
  for (size_t v = 0; v < kVectors; ++v)
    hn::StoreU(least[k - 1][v], kF, out + v * kLanes);
}

}  // namespace

void BoundsWithinLeaf(const KdTree& tree, Norm norm, const KdTree::Node& leaf,
                      size_t k, double* bounds) {
  const size_t d = tree.dimensions();
  const size_t count = std::min(leaf.size(), tree.leaf_size());
  if (k > std::min(count, kMaxK)) {
    std::fill_n(bounds, count, std::numeric_limits<double>::infinity());
    return;
  }
  const double* centre = tree.point(leaf.begin);
  const double* box = tree.box(&leaf - tree.nodes().data());
  const double scale =
      FrameScale(ReducedDistance(Norm::kMax, box, box + d, d), centre, tree);
  Buffer<float> columns(d * count + kWidth);
  for (size_t j = 0; j < d; ++j) {
    for (size_t i = 0; i < count; i += kDoubleLanes) {
      StoreInFrame(tree.columns(leaf) + j * count + i,
                   hn::Set(Doubles(), centre[j]), hn::Set(Doubles(), scale),
                   &columns[j * count + i]);
    }
  }
  std::fill(columns.end() - kWidth, columns.end(), 0);

  const double widening = 2 * RoundingBound(d);
  for (size_t first = 0; first < count; first += kWidth) {
    std::array<float, kWidth> kth;
    (norm == Norm::kMax ? KthDistances<Norm::kMax>
                        : KthDistances<Norm::kEuclidean>)(columns.data(), count,
                                                          d, first, k,
                                                          kth.data());
    for (size_t q = first; q < std::min(first + kWidth, count); ++q) {
      bounds[q] = (kth[q - first] * (1 + widening) + kUnderflow) / scale /
                      (norm == Norm::kMax ? 1 : scale) +
                  widening * ReducedDistance(norm, tree.point(leaf.begin + q),
                                             centre, d);
    }
  }
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(BoundsWithinLeaf);

void BoundsWithinLeaf(const KdTree& tree, Norm norm, const KdTree::Node& leaf,
                      size_t k, double* bounds) {
  HWY_DYNAMIC_DISPATCH(BoundsWithinLeaf)(tree, norm, leaf, k, bounds);
}

}  // namespace graphinfo
#endif
