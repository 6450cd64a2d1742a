// Highway includes this file once for each target.
#if defined(GRAPHINFO_CORE_LINALG_ROUGH_EXP_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHINFO_CORE_LINALG_ROUGH_EXP_INL_H_
#undef GRAPHINFO_CORE_LINALG_ROUGH_EXP_INL_H_
#else
#define GRAPHINFO_CORE_LINALG_ROUGH_EXP_INL_H_
#endif

#include <limits>
#include <numbers>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// e^x for x <= 0, to about seven digits, and 0 below e^-30. It is 2^k e^r, with
// k read off the low bits of a large sum.
template <typename D>
HWY_INLINE hn::Vec<D> RoughExp(D d, hn::Vec<D> x) {
  using T = hn::TFromD<D>;
  constexpr int kFraction = std::numeric_limits<T>::digits - 1;
  constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  const auto large =
      hn::Set(d, static_cast<T>((3LL << (kFraction - 1)) + kBias));
  const auto sum = hn::MulAdd(x, hn::Set(d, std::numbers::log2e_v<T>), large);
  const auto r =
      hn::NegMulAdd(sum - large, hn::Set(d, std::numbers::ln2_v<T>), x);
  auto series = hn::Set(d, T{1} / 720);
  for (const T factorial : {120, 24, 6, 2, 1, 1})
    series = hn::MulAdd(series, r, hn::Set(d, 1 / factorial));
  const hn::RebindToUnsigned<D> bits;
  return hn::IfThenElseZero(
      x > hn::Set(d, -30),
      series *
          hn::BitCast(d, hn::ShiftLeft<kFraction>(hn::BitCast(bits, sum))));
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
