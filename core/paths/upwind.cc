// Along each axis the upwind derivative is a x - b, with x what the cell adds
// to `base`, and the update solves sum max(a x - b, 0)^2 = norm. x is scaled by
// the cell's speed, so no choice of units can overflow a square.

#include "core/paths/upwind.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/paths/upwind.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> kD;
using Vector = hn::Vec<decltype(kD)>;
using Mask = hn::Mask<decltype(kD)>;

HWY_INLINE Vector All(double value) { return hn::Set(kD, value); }
HWY_INLINE Mask IsKnown(Vector time) {
  return hn::And(hn::Ge(time, All(0)),
                 hn::Le(time, All(std::numeric_limits<double>::max())));
}

// x over speed. An axis that turns out not to be upwind is dropped, the latest
// first.
template <size_t kDims>
HWY_INLINE Vector Solve(Vector (&a)[kDims], Vector (&b)[kDims], Vector norm,
                        Vector speed, Mask live) {
  for (size_t left = kDims;; --left) {
    Vector aa = All(0);
    Vector ab = All(0);
    Vector bb = All(0);
    for (size_t j = 0; j < kDims; ++j) {
      aa = aa + a[j] * a[j];
      ab = ab + a[j] * b[j];
      bb = bb + b[j] * b[j];
    }
    const Vector root = ab + hn::Sqrt(ab * ab - aa * (bb - norm));
    Mask wrong = hn::FirstN(kD, 0);
    for (size_t j = 0; j < kDims; ++j)
      wrong = hn::Or(wrong, hn::Not(hn::Ge(a[j] * root, b[j] * aa)));
    wrong = hn::And(wrong, live);
    if (HWY_LIKELY(hn::AllFalse(kD, wrong)) || left == 1)
      return root / (aa * speed);

    Vector starts[kDims];
    Vector latest = All(std::numeric_limits<double>::lowest());
    for (size_t j = 0; j < kDims; ++j) {
      starts[j] = hn::IfThenElse(hn::Gt(a[j], All(0)), b[j] / a[j],
                                 All(-std::numeric_limits<double>::infinity()));
      latest = hn::Max(latest, starts[j]);
    }
    for (size_t j = 0; j < kDims; ++j) {
      const Mask drop = hn::And(wrong, hn::Eq(starts[j], latest));
      wrong = hn::AndNot(drop, wrong);
      a[j] = hn::IfThenZeroElse(drop, a[j]);
      b[j] = hn::IfThenZeroElse(drop, b[j]);
    }
  }
}

template <size_t kDims, bool kFactored>
void SolveAs(const Stencils& stencils, size_t count, double* times) {
  for (size_t i = 0; i < count; i += hn::Lanes(kD)) {
    const auto load = [i](const Stencils::Lanes& lanes)
                          HWY_ATTR { return hn::Load(kD, &lanes[i]); };
    const Vector speed = load(stencils.speed);
    const Vector base = hn::Abs(load(stencils.base));
    const Mask factored = hn::Gt(load(stencils.base), All(0));
    Vector squared = All(0);
    for (size_t j = 0; j < kDims; ++j)
      squared = squared +
                load(stencils.axes[j].offset) * load(stencils.axes[j].offset);
    const Vector norm =
        kFactored ? hn::IfThenElse(factored, squared, All(1)) : All(1);

    Vector a[kDims];
    Vector b[kDims];
    for (size_t j = 0; j < kDims; ++j) {
      const Stencils::Axis& axis = stencils.axes[j];
      const Vector time = load(axis.time);
      const Vector beyond = load(axis.time_beyond);
      const Mask one = IsKnown(time);
      // A tie must not be left to rounding.
      const Mask two = hn::And(hn::Ge(beyond, All(0)),
                               hn::Le(beyond, time * All(1 + 1e-12)));
      const Vector value = kFactored ? load(axis.value) : time;
      const Vector older = kFactored ? load(axis.value_beyond) : beyond;
      const Vector rise =
          (value - base) +
          hn::IfThenElseZero(two, (value - older) * All(1.0 / 3));
      const Vector weight =
          hn::IfThenElse(two, All(1.5 / axis.step), All(1 / axis.step)) * norm;
      a[j] = hn::IfThenElseZero(one, weight);
      b[j] = hn::IfThenElseZero(one, weight * rise);
      if constexpr (kFactored) {
        // In the rows that pass an off-grid source, no neighbour is earlier.
        const Vector gap = hn::Abs(load(axis.offset));
        const Vector beside =
            hn::IfThenElseZero(hn::Le(gap, All(axis.step / 2)), gap);
        const Vector along = hn::IfThenElseZero(
            factored, hn::IfThenElse(one, load(axis.offset), beside));
        const Mask usable = hn::Gt(a[j] + along, All(0));
        a[j] = hn::IfThenElseZero(usable, a[j] + along);
        b[j] = hn::IfThenElseZero(usable, b[j] - along * base);
      }
      a[j] = a[j] * load(axis.ease);
      b[j] = b[j] * (speed * load(axis.ease));
    }

    Vector time = base + Solve(a, b, norm, speed, hn::FirstN(kD, count - i));
    const Vector range = hn::Sqrt(squared);
    if constexpr (kFactored)
      time = hn::IfThenElse(factored, time * range, time);
    const Vector least = range * All(1 / stencils.top_speed);
    // Rounding may leave no root, where a time is huge beside a step.
    hn::StoreU(hn::IfThenElse(hn::Gt(time, least), time, least), kD, times + i);
  }
}

template <size_t kDims = 2>
void SolveFrom(const Stencils& stencils, size_t count, double* times) {
  if constexpr (kDims < kMaxGridDimensions) {
    if (stencils.dimensions > kDims)
      return SolveFrom<kDims + 1>(stencils, count, times);
  }
  stencils.factored ? SolveAs<kDims, true>(stencils, count, times)
                    : SolveAs<kDims, false>(stencils, count, times);
}

}  // namespace

void SolveStencils(const Stencils& stencils, size_t count, double* times) {
  SolveFrom(stencils, count, times);
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(SolveStencils);

void SolveStencils(const Stencils& stencils, size_t count, double* times) {
  HWY_DYNAMIC_DISPATCH(SolveStencils)(stencils, count, times);
}

}  // namespace graphinfo
#endif
