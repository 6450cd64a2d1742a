#include <algorithm>
#include <cmath>

#include "core/linalg/vectors.h"
#include "core/training/tape.h"

namespace graphinfo {
namespace {

constexpr size_t kRows = 512;

float Product(const float* a, const float* b, size_t width) {
  float sums[kNarrowStep] = {};
  for (size_t c = 0; c < width; c += kNarrowStep) {
    for (size_t l = 0; l < kNarrowStep; ++l) sums[l] += a[c + l] * b[c + l];
  }
  return ((sums[0] + sums[4]) + (sums[1] + sums[5])) +
         ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

// A row of zeros has the cosine 0 with every other.
float InverseLength(const float* row, size_t width) {
  const float square = Product(row, row, width);
  return square > 1e-20F ? 1 / std::sqrt(square) : 0;
}

}  // namespace

Tensor* Tape::Attend(const SparseMatrix<float>& a, Tensor* x, Tensor* beta) {
  const size_t width = x->width();
  Tensor* units = New(x->rows(), x->columns());
  Each(x->rows(), 4 * kRows, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i)
      kernels_.add(InverseLength(x->row(i), width), x->row(i), width, 0,
                   units->row(i));
  });
  float* cosines = New(1, a.starts.back())->row();
  SparseMatrix<float>& p = NewLike(a);
  const float sharpness = beta->row()[0];
  Each(x->rows(), kRows, [&](size_t begin, size_t end) {
    kernels_.dots(a, begin, end, units->row(), units->row(), width, cosines);
    float* shares = p.values.data();
    const size_t first = a.starts[begin];
    const size_t last = a.starts[end];
    for (size_t k = first; k < last; ++k)
      shares[k] =
          std::max(sharpness * cosines[k] - std::abs(sharpness), -60.0F);
    Exp(std::span(shares + first, last - first));
    for (size_t i = begin; i < end; ++i) {
      float total = 0;
      for (size_t k = a.starts[i]; k < a.starts[i + 1]; ++k)
        total += shares[k] *= a.values[k];
      const float scale = 1 / total;
      for (size_t k = a.starts[i]; k < a.starts[i + 1]; ++k) shares[k] *= scale;
    }
  });
  Tensor* out = New(x->rows(), x->columns());
  Multiply(p, x->row(), width, out->row(), context_).IgnoreError();
  attention_ = &p;
  Record(out, [=, this, p = &p] {
    AttendBack(*p, {cosines, p->starts.back()}, *units, *x, *beta, *out);
  });
  return out;
}

// With g the gradient, that of the logit (i, j) is p_ij g_i . (x_j - out_i).
void Tape::AttendBack(SparseMatrix<float>& p, std::span<const float> cosines,
                      Tensor& units, Tensor& x, Tensor& beta, Tensor& out) {
  const size_t width = x.width();
  x.ReachZeroed();
  kernels_.scatter(p, 1, out.gradient(), width, x.gradient());
  SparseMatrix<float>& logits = NewLike(p);
  SumInto(beta, x.rows(), kRows, [&](size_t begin, size_t end, float* sum) {
    float* values = logits.values.data();
    kernels_.dots(p, begin, end, out.gradient(), x.row(), width, values);
    float own = 0;
    for (size_t i = begin; i < end; ++i) {
      const float mean = Product(out.gradient(i), out.row(i), width);
      for (size_t k = p.starts[i]; k < p.starts[i + 1]; ++k) {
        values[k] = p.values[k] * (values[k] - mean);
        own += values[k] * cosines[k];
      }
    }
    *sum += own;
  });
  const float sharpness = beta.row()[0];
  units.Reach();
  Multiply<float>(logits, units.row(), width, units.gradient(), context_,
                  {sharpness})
      .IgnoreError();
  kernels_.scatter(logits, sharpness, units.row(), width, units.gradient());
  Each(x.rows(), 4 * kRows, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const float* unit = units.row(i);
      const float* turn = units.gradient(i);
      const float along = Product(turn, unit, width);
      const float scale = InverseLength(x.row(i), width);
      float* gradient = x.gradient(i);
      for (size_t c = 0; c < width; ++c)
        gradient[c] += scale * (turn[c] - along * unit[c]);
    }
  });
}

}  // namespace graphinfo
