#include "core/paths/pair_filter.h"

#include <array>
#include <bit>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/paths/pair_filter.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// kDims is 0 for any number.
template <size_t kDims>
void FilterAs(const PairFilter filter,
              absl::FunctionRef<void(size_t, size_t)> offer) {
  constexpr hn::CappedTag<double, PairFilter::kPadding> kD;
  constexpr size_t kLanes = hn::MaxLanes(kD);
  constexpr size_t kVectors = PairFilter::kPadding / kLanes;
  const size_t d = kDims > 0 ? kDims : filter.dimensions;
  for (size_t s = 0; s < filter.sources; ++s) {
    if (!(filter.floors[s] < filter.worst)) continue;
    const double* point = filter.points + s * d;
    for (size_t first = 0; first < filter.queries;
         first += PairFilter::kPadding) {
      hn::Vec<decltype(kD)> squared[kVectors];
      for (auto& sum : squared) sum = hn::Zero(kD);
      for (size_t j = 0; j < d; ++j) {
        const double* column = filter.columns + j * filter.queries + first;
        for (size_t v = 0; v < kVectors; ++v) {
          const auto gap =
              hn::LoadU(kD, column + v * kLanes) - hn::Set(kD, point[j]);
          squared[v] = hn::MulAdd(gap, gap, squared[v]);
        }
      }
      uint32_t hits = 0;
      for (size_t v = 0; v < kVectors; ++v) {
        const auto u = squared[v] * hn::Set(kD, filter.scale);
        auto cost = hn::MulAdd(u, hn::Set(kD, filter.slope),
                               hn::Set(kD, filter.intercept));
        for (int p = 0; p < filter.power; ++p) cost = cost * u;
        const auto least = hn::Max(cost + hn::Set(kD, filter.labels[s]),
                                   hn::Set(kD, filter.floors[s]));
        std::array<uint8_t, 8> bits{};
        hn::StoreMaskBits(
            kD, hn::Lt(least, hn::LoadU(kD, filter.best + first + v * kLanes)),
            bits.data());
        hits |= uint32_t{bits[0]} << (v * kLanes);
      }
      for (; hits != 0; hits &= hits - 1)
        offer(s, first + std::countr_zero(hits));
    }
  }
}

}  // namespace

void FilterPairs(const PairFilter& filter,
                 absl::FunctionRef<void(size_t, size_t)> offer) {
  (filter.dimensions == 2   ? FilterAs<2>
   : filter.dimensions == 3 ? FilterAs<3>
                            : FilterAs<0>)(filter, offer);
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(FilterPairs);

void FilterPairs(const PairFilter& filter,
                 absl::FunctionRef<void(size_t source, size_t query)> offer) {
  HWY_DYNAMIC_DISPATCH(FilterPairs)(filter, offer);
}

}  // namespace graphinfo
#endif
