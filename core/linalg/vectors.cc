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

// Each value goes to its rank, or after its equals.
template <size_t kMost>
HWY_INLINE void SortByRanks(std::span<uint32_t> values) {
  constexpr hn::CappedTag<int32_t, 16> kD;
  constexpr size_t kLanes = hn::MaxLanes(kD);
  constexpr uint32_t kSign = 1U << 31;
  HWY_ALIGN std::array<int32_t, kMost> keys{};
  HWY_ALIGN std::array<int32_t, kMost> ranks;
  for (size_t i = 0; i < values.size(); ++i)
    keys[i] = static_cast<int32_t>(values[i] ^ kSign);
  hn::Vec<decltype(kD)> below[kMost / kLanes];
  for (auto& count : below) count = hn::Zero(kD);
  for (size_t i = 0; i < values.size(); ++i) {
    for (size_t v = 0; v < kMost / kLanes; ++v)
      below[v] =
          below[v] - hn::VecFromMask(kD, hn::Set(kD, keys[i]) <
                                             hn::Load(kD, &keys[v * kLanes]));
  }
  for (size_t v = 0; v < kMost / kLanes; ++v)
    hn::Store(below[v], kD, &ranks[v * kLanes]);
  std::array<uint8_t, kMost> used{};
  for (size_t i = 0; i < values.size(); ++i)
    values[ranks[i] + used[ranks[i]]++] =
        static_cast<uint32_t>(keys[i]) ^ kSign;
}

}  // namespace

void SortShort(std::span<uint32_t> values) {
  values.size() <= 32 ? SortByRanks<32>(values) : SortByRanks<64>(values);
}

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
HWY_EXPORT(SortShort);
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
void Sort(std::span<double> values) {
  OwnSorter()(values.data(), values.size(), hwy::SortAscending());
}
void Sort(std::span<float> values) {
  OwnSorter()(values.data(), values.size(), hwy::SortAscending());
}
void Sort(std::span<uint32_t> values) {
  // Highway asks the system for a seed each time, so a short list is ranked.
  if (values.size() <= 64) return HWY_DYNAMIC_DISPATCH(SortShort)(values);
  OwnSorter()(values.data(), values.size(), hwy::SortAscending());
}

}  // namespace graphinfo
#endif
