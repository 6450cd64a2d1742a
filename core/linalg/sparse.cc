// A row of the product is made in strips of up to eight vectors, which stay in
// registers while the row's entries go by. On a large graph the time is spent
// waiting for rows of x, so each is asked for a few entries ahead. On a small
// one it goes to guessing where rows end, so rows of one length are taken
// together.

#include "core/linalg/sparse.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/sparse.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
struct Rows {
  // The columns from `column` on that kVectors vectors hold.
  template <size_t kLanes, size_t kVectors>
  HWY_INLINE void Strip(size_t row, size_t column) const {
    constexpr hn::CappedTag<T, kLanes> kD;
    constexpr size_t kAhead = kVectors > 2 ? 12 : 32;
    hn::Vec<decltype(kD)> sums[kVectors];
    for (auto& sum : sums) sum = hn::Zero(kD);
    for (size_t k = starts[row]; k < starts[row + 1]; ++k) {
      if (k + kAhead < prefetch_end) {
        const T* later = x + indices[k + kAhead] * width + column;
        for (size_t j = 0; j < kLanes * kVectors; j += 64 / sizeof(T))
          __builtin_prefetch(later + j);
      }
      const T* source = x + indices[k] * width + column;
      const auto value = hn::Set(kD, values[k]);
      for (size_t v = 0; v < kVectors; ++v)
        sums[v] =
            hn::MulAdd(value, hn::LoadU(kD, source + v * kLanes), sums[v]);
    }
    for (size_t v = 0; v < kVectors; ++v) {
      const size_t at = row * width + column + v * kLanes;
      auto sum = sums[v] * hn::Set(kD, blend.scale);
      if (blend.keep != 0)
        sum = hn::MulAdd(hn::Set(kD, blend.keep), hn::LoadU(kD, y + at), sum);
      if (blend.add != 0)
        sum = hn::MulAdd(hn::Set(kD, blend.add), hn::LoadU(kD, blend.z + at),
                         sum);
      hn::StoreU(sum, kD, y + at);
    }
  }

  // The rest of the row, in strips of this size and then in smaller ones.
  template <size_t kLanes, size_t kVectors>
  HWY_INLINE void Finish(size_t row, size_t column) const {
    for (; column + kLanes * kVectors <= width; column += kLanes * kVectors)
      Strip<kLanes, kVectors>(row, column);
    if (column == width) return;
    // Usual widths that halving would take two passes over.
    if constexpr (kVectors >= 4) {
      if (width - column == kLanes * kVectors / 4 * 3)
        return Strip<kLanes, kVectors / 4 * 3>(row, column);
    }
    if constexpr (kVectors > 1) {
      Finish<kLanes, kVectors / 2>(row, column);
    } else if constexpr (kLanes > 1) {
      Finish<kLanes / 2, 1>(row, column);
    }
  }

  const size_t* starts;
  const uint32_t* indices;
  const T* values;
  const T* x;
  size_t width;
  T* y;
  Blend<T> blend;
  size_t prefetch_end;
};

constexpr size_t kBatch = 1024;

void OrderByLength(const size_t* starts, std::span<uint16_t> order) {
  constexpr size_t kLongest = 47;
  const auto length = [&](size_t row) {
    return std::min(starts[row + 1] - starts[row], kLongest);
  };
  std::array<uint32_t, kLongest + 1> places{};
  for (size_t row = 0; row < order.size(); ++row) ++places[length(row)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (size_t row = 0; row < order.size(); ++row)
    order[places[length(row)]++] = row;
}

template <typename T>
void MultiplyRows(const SparseMatrix<T>& a, const T* x, size_t width, T* y,
                  const Blend<T>& blend, size_t begin, size_t end) {
  constexpr size_t kCachedBytes = 512 << 10;
  const bool cached = a.rows() * width * sizeof(T) < kCachedBytes;
  const Rows<T> rows{a.starts.data(), a.indices.data(),
                     a.values.data(), x,
                     width,           y,
                     blend,           cached ? 0 : a.starts.back()};
  constexpr size_t kLanes = hn::MaxLanes(hn::CappedTag<T, 16>());
  const bool sorting = !a.by_length && cached && width * sizeof(T) <= 96 &&
                       a.starts.back() >= 6 * a.rows();
  std::array<uint16_t, kBatch> order;
  for (size_t first = begin; first < end; first += kBatch) {
    const std::span batch(order.data(), std::min(kBatch, end - first));
    if (sorting) {
      OrderByLength(&a.starts[first], batch);
    } else {
      std::ranges::iota(batch, 0);
    }
    if (width == 1) {
      for (const size_t row : batch) rows.template Strip<1, 1>(first + row, 0);
    } else {
      for (const size_t row : batch)
        rows.template Finish<kLanes, 8>(first + row, 0);
    }
  }
}

}  // namespace

void MultiplyFloatRows(const SparseMatrix<float>& a, const float* x,
                       size_t width, float* y, const Blend<float>& blend,
                       size_t begin, size_t end) {
  MultiplyRows(a, x, width, y, blend, begin, end);
}

void MultiplyDoubleRows(const SparseMatrix<double>& a, const double* x,
                        size_t width, double* y, const Blend<double>& blend,
                        size_t begin, size_t end) {
  MultiplyRows(a, x, width, y, blend, begin, end);
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(MultiplyFloatRows);
HWY_EXPORT(MultiplyDoubleRows);

template <typename T>
absl::Status Multiply(const SparseMatrix<T>& a, const T* x, size_t width, T* y,
                      const Context& context, const Blend<T>& blend) {
  const size_t work = (a.starts.back() / (a.rows() + 1) + 2) * (width + 8);
  return context.ParallelFor(a.rows(), 8 * Context::kLightGrain / work + 1,
                             [&](size_t begin, size_t end) {
                               if constexpr (std::is_same_v<T, float>) {
                                 HWY_DYNAMIC_DISPATCH(MultiplyFloatRows)
                                 (a, x, width, y, blend, begin, end);
                               } else {
                                 HWY_DYNAMIC_DISPATCH(MultiplyDoubleRows)
                                 (a, x, width, y, blend, begin, end);
                               }
                             });
}

template absl::Status Multiply(const SparseMatrix<float>&, const float*, size_t,
                               float*, const Context&, const Blend<float>&);
template absl::Status Multiply(const SparseMatrix<double>&, const double*,
                               size_t, double*, const Context&,
                               const Blend<double>&);

}  // namespace graphinfo
#endif
