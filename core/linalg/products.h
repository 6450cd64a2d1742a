#pragma once

#include <cstddef>

#include "core/base/context.h"
#include "core/base/matrix.h"

// Large dense products, on OpenBLAS, which runs on the calling thread.

namespace graphinfo {

// A row-major table, or its transpose, as a factor of a product.
template <typename T>
struct Factor {
  Factor(const T* values, size_t rows, size_t columns)
      : values(values), rows(rows), columns(columns), stride(columns) {}
  // NOLINTNEXTLINE(google-explicit-constructor): a view, like std::span.
  Factor(const Matrix<T>& matrix)
      : Factor(matrix.row(0), matrix.rows(), matrix.columns()) {}

  Factor Transposed() const {
    Factor other = *this;
    std::swap(other.rows, other.columns);
    other.transposed = !transposed;
    return other;
  }
  Factor Rows(size_t begin, size_t end) const {
    Factor part = *this;
    part.values += transposed ? begin : begin * stride;
    part.rows = end - begin;
    return part;
  }

  const T* values;
  size_t rows;
  size_t columns;
  size_t stride;
  bool transposed = false;
};

// Small products of floats are quickest where b has a multiple of this many
// columns, and is not transposed.
inline constexpr size_t kNarrowStep = 8;
constexpr size_t PaddedWidth(size_t columns) {
  return (columns + kNarrowStep - 1) / kNarrowStep * kNarrowStep;
}

// out = a b + keep out, on this thread. T is float or double.
template <typename T>
void Multiply(const Factor<T>& a, const Factor<T>& b, T* out, T keep = 0);

// Adds a' a to a square table, of which only the lower triangle can be trusted.
void AddLowerCross(const Factor<double>& a, double* out);

// Multiply, in ranges of rows on all threads.
template <typename T>
absl::Status Multiply(const Factor<T>& a, const Factor<T>& b, T* out,
                      const Context& context, T keep = 0) {
  constexpr size_t kWork = size_t{1} << 22;
  constexpr size_t kLeastRows = 192;  // Or packing b would take the time.
  const size_t most = std::max(kLeastRows, kWork / (b.rows * b.columns + 64));
  const size_t ranges = a.rows / (most + 1) + 1;
  return context.ParallelFor(
      a.rows, a.rows / ranges + 1, [&](size_t begin, size_t end) {
        Multiply(a.Rows(begin, end), b, out + begin * b.columns, keep);
      });
}

}  // namespace graphinfo
