// Single precision for the search kernels, and the bound that makes it safe.
//
// The kernels only filter in float; ReducedDistance() decides. To keep the
// filter sharp on data of any offset and scale, each group of queries works in
// a frame of its own: centred on one of them and scaled to their spread.
//
// With q a query in its frame, u = 2^-24 and e = (4 d + 16) u, a float reduced
// distance from q to a point or a box, computed from differences, is within
// e (true value + reduced length of q) + kUnderflow of the true value. One that
// overflows is infinite, and so passes only an infinite limit.

// Highway includes this file once for each target.
#if defined(GRAPHINFO_CORE_SPATIAL_FRAME_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHINFO_CORE_SPATIAL_FRAME_INL_H_
#undef GRAPHINFO_CORE_SPATIAL_FRAME_INL_H_
#else
#define GRAPHINFO_CORE_SPATIAL_FRAME_INL_H_
#endif

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "core/spatial/kd_tree.h"
#include "core/spatial/norm.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Ints = hn::RebindToSigned<Floats>;
using Doubles = hn::CappedTag<double, 8>;
using FloatVector = hn::Vec<Floats>;
using DoubleVector = hn::Vec<Doubles>;
inline constexpr size_t kLanes = hn::MaxLanes(Floats());
inline constexpr size_t kDoubleLanes = hn::MaxLanes(Doubles());

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kUnderflow = 1e-30F;

inline float RoundingBound(size_t dimensions) {
  return static_cast<float>(4 * dimensions + 16) * 0x1p-24F;
}

// The factor that brings the queries within 1 of `centre`, given the farthest
// coordinate. Queries that all coincide take their scale from the tree.
inline double FrameScale(double spread, const double* centre,
                         const KdTree& tree) {
  if (spread == 0) {
    const size_t d = tree.dimensions();
    for (size_t j = 0; j < d; ++j) {
      spread = std::max(
          {spread, centre[j] - tree.box(0)[j], tree.box(0)[d + j] - centre[j]});
    }
  }
  return 1 / std::max(spread, 0x1p-400);
}

// Writes kDoubleLanes floats.
HWY_INLINE void StoreInFrame(const double* values, DoubleVector centre,
                             DoubleVector scale, float* out) {
  const hn::Rebind<float, Doubles> half;
  const auto moved =
      hn::Mul(hn::Sub(hn::LoadU(Doubles(), values), centre), scale);
  hn::StoreU(hn::DemoteTo(half, moved), half, out);
}

// Reads and writes `count` values, rounded up to whole vectors.
HWY_INLINE void StoreInFrame(const double* values, const double* centres,
                             double scale, size_t count, float* out) {
  for (size_t i = 0; i < count; i += kDoubleLanes) {
    StoreInFrame(values + i, hn::LoadU(Doubles(), centres + i),
                 hn::Set(Doubles(), scale), out + i);
  }
}

template <Norm kNorm>
HWY_INLINE FloatVector AddGap(FloatVector sum, FloatVector gap) {
  return kNorm == Norm::kMax ? hn::Max(sum, hn::Abs(gap))
                             : hn::MulAdd(gap, gap, sum);
}

template <Norm kNorm>
HWY_INLINE FloatVector AddGapToBox(FloatVector sum, FloatVector query,
                                   FloatVector low, FloatVector high) {
  return AddGap<kNorm>(sum, hn::Sub(query, hn::Min(hn::Max(query, low), high)));
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
