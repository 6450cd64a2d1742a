#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"

namespace graphinfo {

// Compressed sparse rows: row i is the entries from starts[i] to starts[i + 1].
template <typename T>
struct SparseMatrix {
  size_t rows() const { return starts.size() - 1; }
  SparseMatrix Copy() const {
    SparseMatrix other{starts, Buffer<uint32_t>(starts.back()),
                       Buffer<T>(starts.back())};
    std::copy_n(indices.data(), starts.back(), other.indices.data());
    std::copy_n(values.data(), starts.back(), other.values.data());
    return other;
  }

  std::vector<size_t> starts = {0};
  Buffer<uint32_t> indices = {};
  Buffer<T> values = {};
};

// Of a square matrix. Its rows are in ascending order of column.
template <typename T>
SparseMatrix<T> Transposed(const SparseMatrix<T>& a) {
  const size_t entries = a.starts.back();
  SparseMatrix<T> other{std::vector<size_t>(a.starts.size()),
                        Buffer<uint32_t>(entries), Buffer<T>(entries)};
  for (size_t k = 0; k < entries; ++k) ++other.starts[a.indices[k]];
  std::partial_sum(other.starts.begin(), other.starts.end(),
                   other.starts.begin());
  for (size_t i = a.rows(); i-- > 0;) {
    for (size_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      const size_t place = --other.starts[a.indices[k]];
      other.indices[place] = i;
      other.values[place] = a.values[k];
    }
  }
  return other;
}

// What a product is combined with as it is stored, which saves recurrences a
// pass over memory:
//
//   y = scale (a x) + keep y + add z
template <typename T>
struct Blend {
  T scale = 1;
  T keep = 0;  // If 0, y is not read.
  T add = 0;   // If 0, z is not read.
  const T* z = nullptr;
};

// y = a x, for row-major tables of `width` columns that do not overlap. T is
// float or double. Each row is summed in order by one thread.
template <typename T>
absl::Status Multiply(const SparseMatrix<T>& a, const T* x, size_t width, T* y,
                      const Context& context, const Blend<T>& blend = {});

}  // namespace graphinfo
