#include "core/linalg/narrow.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/narrow.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
struct Tiles {
  static constexpr hn::CappedTag<T, kNarrowBytes / sizeof(T)> kD{};
  static constexpr size_t kLanes = hn::MaxLanes(kD);

  // A tile of the product stays in registers until it is whole.
  template <size_t kRows, size_t kVectors>
  HWY_INLINE void Tile(size_t row, size_t column) const {
    decltype(hn::Zero(kD)) sums[kRows * kVectors];
#pragma GCC unroll 12
    for (size_t s = 0; s < kRows * kVectors; ++s) sums[s] = hn::Zero(kD);
    const T* left = a + row * down;
    const T* right = b + column;
    for (size_t k = 0; k < inner; ++k, left += across, right += stride) {
#pragma GCC unroll 12
      for (size_t s = 0; s < kRows * kVectors; ++s)
        sums[s] =
            hn::MulAdd(hn::Set(kD, left[s / kVectors * down]),
                       hn::LoadU(kD, right + s % kVectors * kLanes), sums[s]);
    }
#pragma GCC unroll 12
    for (size_t s = 0; s < kRows * kVectors; ++s) {
      T* at =
          out + (row + s / kVectors) * width + column + s % kVectors * kLanes;
      hn::StoreU(
          keep == 0 ? sums[s]
                    : hn::MulAdd(hn::Set(kD, keep), hn::LoadU(kD, at), sums[s]),
          kD, at);
    }
  }

  template <size_t kRows>
  HWY_INLINE void From(size_t row, size_t rows) const {
    for (; row + kRows <= rows; row += kRows) {
      size_t column = 0;
      // So few rows would leave the multiplier waiting on its own results.
      for (; kRows < 4 && column + 4 * kLanes <= width; column += 4 * kLanes)
        Tile<(kRows < 4 ? kRows : 1), 4>(row, column);
      for (; column + 2 * kLanes <= width; column += 2 * kLanes)
        Tile<kRows, 2>(row, column);
      if (column < width) Tile<kRows, 1>(row, column);
    }
    if constexpr (kRows > 1) From<(kRows == 6 ? 4 : kRows / 2)>(row, rows);
  }

  const T* a;
  size_t down;
  size_t across;
  size_t inner;
  const T* b;
  size_t stride;
  size_t width;
  T* out;
  T keep;
};

template <typename T>
void MultiplyTiles(const Factor<T>& a, const Factor<T>& b, T* out, T keep) {
  Tiles<T>{a.values,
           a.transposed ? 1 : a.stride,
           a.transposed ? a.stride : 1,
           a.columns,
           b.values,
           b.stride,
           b.columns,
           out,
           keep}
      .template From<6>(0, a.rows);
}

}  // namespace

void MultiplyFloatTiles(const Factor<float>& a, const Factor<float>& b,
                        float* out, float keep) {
  MultiplyTiles(a, b, out, keep);
}

void MultiplyDoubleTiles(const Factor<double>& a, const Factor<double>& b,
                         double* out, double keep) {
  MultiplyTiles(a, b, out, keep);
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(MultiplyFloatTiles);
HWY_EXPORT(MultiplyDoubleTiles);

void MultiplyNarrow(const Factor<float>& a, const Factor<float>& b, float* out,
                    float keep) {
  HWY_DYNAMIC_DISPATCH(MultiplyFloatTiles)(a, b, out, keep);
}

void MultiplyNarrow(const Factor<double>& a, const Factor<double>& b,
                    double* out, double keep) {
  HWY_DYNAMIC_DISPATCH(MultiplyDoubleTiles)(a, b, out, keep);
}

}  // namespace graphinfo
#endif
