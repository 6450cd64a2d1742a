#include "core/linalg/vectors.h"

#include <algorithm>
#include <array>

#include "hwy/contrib/sort/vqsort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/vectors.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "hwy/contrib/dot/dot-inl.h"
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <bool kExp, typename T>
void Transform(std::span<T> values) {
  constexpr hn::CappedTag<T, 16> kD;
  constexpr size_t kLanes = hn::MaxLanes(kD);
  std::array<T, kLanes> tail{};
  const size_t whole = values.size() / kLanes * kLanes;
  std::ranges::copy(values.subspan(whole), tail.begin());
  for (size_t i = 0; i < values.size(); i += kLanes) {
    T* lanes = i < whole ? values.data() + i : tail.data();
    const auto x = hn::LoadU(kD, lanes);
    hn::StoreU(kExp ? hn::Exp(kD, x) : hn::Tanh(kD, x), kD, lanes);
  }
  std::copy_n(tail.begin(), values.size() - whole, values.data() + whole);
}

}  // namespace

double DotOf(std::span<const double> a, std::span<const double> b) {
  return hn::Dot::Compute<0>(hn::ScalableTag<double>(), a.data(), b.data(),
                             a.size());
}
void ExpOfDoubles(std::span<double> values) { Transform<true>(values); }
void ExpOfFloats(std::span<float> values) { Transform<true>(values); }
void TanhOfDoubles(std::span<double> values) { Transform<false>(values); }
void TanhOfFloats(std::span<float> values) { Transform<false>(values); }

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(DotOf);
HWY_EXPORT(ExpOfDoubles);
HWY_EXPORT(ExpOfFloats);
HWY_EXPORT(TanhOfDoubles);
HWY_EXPORT(TanhOfFloats);

double Dot(std::span<const double> a, std::span<const double> b) {
  return HWY_DYNAMIC_DISPATCH(DotOf)(a, b);
}
void Exp(std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(ExpOfDoubles)(values);
}
void Exp(std::span<float> values) { HWY_DYNAMIC_DISPATCH(ExpOfFloats)(values); }
void Tanh(std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(TanhOfDoubles)(values);
}
void Tanh(std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(TanhOfFloats)(values);
}

static const hwy::Sorter& OwnSorter() {
  thread_local const hwy::Sorter sorter;
  return sorter;
}
void Sort(std::span<float> values) {
  OwnSorter()(values.data(), values.size(), hwy::SortAscending());
}
void Sort(std::span<uint32_t> values) {
  // Highway asks the system for a seed each time, so a short list is ranked.
  constexpr size_t kShort = 64;
  if (values.size() <= kShort) {
    std::array<uint32_t, kShort> sorted;
    std::array<uint8_t, kShort> used{};
    for (const uint32_t value : values) {
      uint32_t below = 0;
      for (const uint32_t other : values) below += other < value ? 1 : 0;
      sorted[below + used[below]++] = value;
    }
    std::copy_n(sorted.begin(), values.size(), values.begin());
    return;
  }
  OwnSorter()(values.data(), values.size(), hwy::SortAscending());
}

}  // namespace graphinfo
#endif
