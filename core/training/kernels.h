#pragma once

#include <cstddef>
#include <cstdint>

#include "core/linalg/sparse.h"

// The inner loops of training, on one thread. Widths are padded.

namespace graphinfo {

// Keeps or drops an element by a hash of its index, so it can be applied again
// without being stored.
struct Mask {
  float rate = 0;
  uint64_t key = 0;
};

struct AdamStep {
  float rate;    // Divided by the first moment's bias.
  float unbias;  // One over the second moment's.
  float decay;
};

struct Kernels {
  // For this CPU.
  static const Kernels& Get();

  // y = a x + keep y
  void (*add)(float a, const float* x, size_t count, float keep, float* y);
  // y = mask(x) / (1 - rate) + keep y, where x[0] has the index `first`.
  void (*drop)(Mask mask, size_t first, const float* x, size_t count,
               float keep, float* y);
  // x = max(x + bias, floor), row by row.
  void (*activate)(const float* bias, float floor, size_t rows, size_t width,
                   float* x);
  // Zeroes the gradient where x is at the floor, and adds its rows to `sums`.
  void (*gate)(const float* x, float floor, size_t rows, size_t width,
               float* gradient, float* sums);
  // y += scale a' x
  void (*scatter)(const SparseMatrix<float>& a, float scale, const float* x,
                  size_t width, float* y);
  // For each entry (i, j) of those rows of the pattern, x_i . y_j
  void (*dots)(const SparseMatrix<float>& pattern, size_t begin, size_t end,
               const float* x, const float* y, size_t width, float* out);
  // Also zeroes the gradient.
  void (*adam)(AdamStep step, size_t count, float* gradient, float* mean,
               float* square, float* weights);
};

}  // namespace graphinfo
