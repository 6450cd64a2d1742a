#include "core/linalg/products.h"

#include <cblas.h>

#include <algorithm>
#include <type_traits>

#include "core/linalg/blas_turn.h"
#include "core/linalg/narrow.h"

namespace graphinfo {

namespace {

constexpr size_t kCachedBytes = 1 << 16;

// Returns false if the shapes do not suit MultiplyNarrow().
template <typename T>
bool TryNarrow(const Factor<T>& a, const Factor<T>& b, T* out, T keep) {
  constexpr size_t kWidestRow = 256;
  const size_t row = b.columns * sizeof(T);
  const bool cached = b.rows * row <= kCachedBytes;
  if (row % kNarrowBytes != 0) return false;
  if (b.transposed) {
    if (!cached || a.rows < 64) return false;
    Matrix<T> turned(b.rows, b.columns);
    for (size_t k = 0; k < b.rows; ++k) {
      for (size_t j = 0; j < b.columns; ++j)
        turned(k, j) = b.values[j * b.stride + k];
    }
    MultiplyNarrow(a, turned, out, keep);
    return true;
  }
  if (cached) {
    MultiplyNarrow(a, b, out, keep);
    return true;
  }
  if (row > kWidestRow) return false;
  const size_t step = kCachedBytes / 4 / kWidestRow * (a.transposed ? 1 : 4);
  for (size_t begin = 0; begin < b.rows; begin += step, keep = 1) {
    const size_t end = std::min(begin + step, b.rows);
    MultiplyNarrow(a.Transposed().Rows(begin, end).Transposed(),
                   b.Rows(begin, end), out, keep);
  }
  return true;
}

}  // namespace

template <typename T>
void Multiply(const Factor<T>& a, const Factor<T>& b, T* out, T keep) {
  if (TryNarrow(a, b, out, keep)) return;
  const BlasTurn turn;
  const auto call = [&](auto gemm) {
    const auto size = [](size_t count) { return static_cast<blasint>(count); };
    const auto stride = [&](size_t count) { return std::max(size(count), 1); };
    gemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans,
         b.transposed ? CblasTrans : CblasNoTrans, size(a.rows),
         size(b.columns), size(a.columns), 1, a.values, stride(a.stride),
         b.values, stride(b.stride), keep, out, stride(b.columns));
  };
  if constexpr (std::is_same_v<T, float>) {
    LOAD_BLAS(cblas_sgemm);
    call(cblas_sgemm);
  } else {
    LOAD_BLAS(cblas_dgemm);
    call(cblas_dgemm);
  }
}

template void Multiply(const Factor<float>&, const Factor<float>&, float*,
                       float);
template void Multiply(const Factor<double>&, const Factor<double>&, double*,
                       double);

}  // namespace graphinfo
