#include "core/linalg/products.h"

#include <cblas.h>

#include <algorithm>
#include <type_traits>

#include "core/linalg/blas_turn.h"
#include "core/linalg/narrow.h"

namespace graphinfo {

template <typename T>
void Multiply(const Factor<T>& a, const Factor<T>& b, T* out, T keep) {
  constexpr size_t kCachedBytes = 1 << 16;
  if (const size_t row = b.columns * sizeof(T);
      !b.transposed && row % kNarrowBytes == 0 && b.rows * row <= kCachedBytes)
    return MultiplyNarrow(a, b, out, keep);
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
