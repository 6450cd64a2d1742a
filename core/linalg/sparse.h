#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"

namespace graphinfo {

// Compressed sparse rows: row i is the entries from starts[i] to starts[i + 1].
template <typename T>
struct SparseMatrix {
  // With room for the entries, and those starts.
  static SparseMatrix Sized(std::vector<size_t> starts, size_t entries) {
    SparseMatrix matrix{std::move(starts)};
    matrix.indices = Buffer<uint32_t>{entries};
    matrix.values = Buffer<T>{entries};
    return matrix;
  }

  size_t rows() const { return starts.size() - 1; }
  SparseMatrix Copy() const {
    SparseMatrix other = Sized(starts, starts.back());
    std::copy_n(indices.data(), starts.back(), other.indices.data());
    std::copy_n(values.data(), starts.back(), other.values.data());
    return other;
  }

  std::vector<size_t> starts = {0};
  Buffer<uint32_t> indices = {};
  Buffer<T> values = {};
  // Whether rows of one length are together already, which speeds products.
  bool by_length = false;
};

// Of a square matrix. Its rows are in ascending order of column.
template <typename T>
SparseMatrix<T> Transposed(const SparseMatrix<T>& a) {
  const size_t entries = a.starts.back();
  auto other = SparseMatrix<T>::Sized(a.starts, entries);
  std::ranges::fill(other.starts, 0);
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

// Of a square matrix. Repeated entries add up.
template <typename T>
Matrix<T> Dense(const SparseMatrix<T>& a) {
  auto dense = Matrix<T>::Zeros(a.rows(), a.rows());
  for (size_t i = 0; i < a.rows(); ++i) {
    for (size_t k = a.starts[i]; k < a.starts[i + 1]; ++k)
      dense(i, a.indices[k]) += a.values[k];
  }
  return dense;
}

// The entries of a table that are not 0.
template <typename T>
SparseMatrix<T> Sparse(const Matrix<T>& table) {
  const size_t entries =
      table.values().size() - std::ranges::count(table.values(), T{0});
  auto sparse = SparseMatrix<T>::Sized({0}, entries);
  for (size_t i = 0, entry = 0; i < table.rows(); ++i) {
    for (size_t j = 0; j < table.columns(); ++j) {
      if (table(i, j) == 0) continue;
      sparse.indices[entry] = j;
      sparse.values[entry++] = table(i, j);
    }
    sparse.starts.push_back(entry);
  }
  return sparse;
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
