#include "core/linalg/products.h"

#include <cblas.h>

#include <algorithm>
#include <type_traits>

#include "core/linalg/blas_turn.h"
#include "core/linalg/narrow.h"

namespace graphinfo {

namespace {

constexpr size_t kCachedBytes = 1 << 18;
constexpr size_t kWidestRow = 256;  // In bytes, of a b that is not cached.

// A tall b is taken a few rows at a time.
template <typename T>
void MultiplyInStrips(const Factor<T>& a, const Factor<T>& b, T* out, T keep) {
  const size_t row = b.columns * sizeof(T);
  if (row > kWidestRow || b.rows * row <= kCachedBytes / 4)
    return MultiplyNarrow(a, b, out, keep);
  const size_t step = a.transposed ? 64 : 256;
  for (size_t begin = 0; begin < b.rows; begin += step, keep = 1) {
    const size_t end = std::min(begin + step, b.rows);
    MultiplyNarrow(a.Transposed().Rows(begin, end).Transposed(),
                   b.Rows(begin, end), out, keep);
  }
}

// With a copy of b that is upright and padded, which is less work than
// OpenBLAS's copy of a.
template <typename T>
void MultiplyPadded(const Factor<T>& a, const Factor<T>& b, T* out, T keep) {
  constexpr size_t kStep = kNarrowBytes / sizeof(T);
  auto padded =
      Matrix<T>::Zeros(b.rows, (b.columns + kStep - 1) / kStep * kStep);
  for (size_t k = 0; k < b.rows; ++k) {
    for (size_t j = 0; j < b.columns; ++j)
      padded(k, j) =
          b.values[b.transposed ? j * b.stride + k : k * b.stride + j];
  }
  if (padded.columns() == b.columns)
    return MultiplyInStrips<T>(a, padded, out, keep);
  Matrix<T> product(a.rows, padded.columns());
  MultiplyInStrips<T>(a, padded, product.row(0), 0);
  for (size_t i = 0; i < a.rows; ++i, out += b.columns) {
    for (size_t j = 0; j < b.columns; ++j)
      out[j] = product(i, j) + (keep == 0 ? 0 : keep * out[j]);
  }
}

}  // namespace

template <typename T>
void Multiply(const Factor<T>& a, const Factor<T>& b, T* out, T keep) {
  const size_t row = b.columns * sizeof(T);
  if (!b.transposed && row % kNarrowBytes == 0 &&
      (row <= kWidestRow ||
       b.rows * row <= kCachedBytes / (b.rows <= 64 ? 1 : 4)))
    return MultiplyInStrips(a, b, out, keep);
  if (row <= kWidestRow && a.rows >= 64 && a.columns >= 8)
    return MultiplyPadded(a, b, out, keep);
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

void AddLowerCross(const Factor<double>& a, double* out) {
  if (a.columns * sizeof(double) <= kWidestRow)
    return Multiply<double>(a.Transposed(), a, out, 1);
  const BlasTurn turn;
  LOAD_BLAS(cblas_dsyrk);
  const auto width = static_cast<blasint>(a.columns);
  cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, width,
              static_cast<blasint>(a.rows), 1, a.values,
              static_cast<blasint>(a.stride), 1, out, width);
}

template void Multiply(const Factor<float>&, const Factor<float>&, float*,
                       float);
template void Multiply(const Factor<double>&, const Factor<double>&, double*,
                       double);

}  // namespace graphinfo
