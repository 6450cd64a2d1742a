#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"

namespace graphinfo {

// Compressed sparse rows: row i is the entries from starts[i] to starts[i + 1].
template <typename T>
struct SparseMatrix {
  size_t rows() const { return starts.size() - 1; }

  std::vector<size_t> starts = {0};
  Buffer<uint32_t> indices = {};
  Buffer<T> values = {};
};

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
