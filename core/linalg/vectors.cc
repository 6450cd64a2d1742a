#include "core/linalg/vectors.h"

#include <algorithm>
#include <array>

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

}  // namespace graphinfo
#endif
