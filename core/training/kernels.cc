#include "core/training/kernels.h"

#include <algorithm>
#include <cmath>

#include "core/linalg/products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/training/kernels.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, kNarrowStep> kD;
constexpr size_t kLanes = hn::MaxLanes(kD);

void Add(float a, const float* x, size_t count, float keep, float* y) {
  if (keep == 0) {
    for (size_t i = 0; i < count; ++i) y[i] = a * x[i];
  } else {
    for (size_t i = 0; i < count; ++i) y[i] = a * x[i] + keep * y[i];
  }
}

void Drop(Mask mask, size_t first, const float* x, size_t count, float keep,
          float* y) {
  const auto low = static_cast<uint32_t>(mask.key + first);
  const auto high = static_cast<uint32_t>(mask.key >> 32);
  const auto least = static_cast<int32_t>(mask.rate * 0x1p24F);
  const float scale = 1 / (1 - mask.rate);
  const auto factor = [=](uint32_t i) {
    uint32_t bits = (low + i) * 0x9e3779b1;
    bits = (bits ^ (bits >> 15) ^ high) * 0x85ebca6b;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35;
    return static_cast<int32_t>(bits >> 8) >= least ? scale : 0.0F;
  };
  if (keep == 0) {
    for (size_t i = 0; i < count; ++i) y[i] = x[i] * factor(i);
  } else {
    for (size_t i = 0; i < count; ++i) y[i] += x[i] * factor(i);
  }
}

// NaN stays NaN, so that a divergence is seen.
void Activate(const float* bias, float floor, size_t rows, size_t width,
              float* x) {
  const auto least = hn::Set(kD, floor);
  for (size_t i = 0; i < rows; ++i, x += width) {
    for (size_t c = 0; c < width; c += kLanes) {
      const auto sum = hn::LoadU(kD, x + c) + hn::LoadU(kD, bias + c);
      hn::StoreU(hn::IfThenElse(sum < least, least, sum), kD, x + c);
    }
  }
}

void Gate(const float* x, float floor, size_t rows, size_t width,
          float* gradient, float* sums) {
  for (size_t c = 0; c < width; c += kLanes) {
    auto sum = hn::LoadU(kD, sums + c);
    for (size_t at = c; at < rows * width; at += width) {
      const auto passed =
          hn::IfThenElseZero(hn::LoadU(kD, x + at) > hn::Set(kD, floor),
                             hn::LoadU(kD, gradient + at));
      hn::StoreU(passed, kD, gradient + at);
      sum = sum + passed;
    }
    hn::StoreU(sum, kD, sums + c);
  }
}

template <size_t kVectors>
HWY_INLINE void ScatterStrip(const SparseMatrix<float>& a, size_t row,
                             float scale, const float* x, size_t width,
                             float* y) {
  hn::Vec<decltype(kD)> own[kVectors];
  auto size = hn::Zero(kD);
  for (size_t v = 0; v < kVectors; ++v) {
    own[v] = hn::LoadU(kD, x + v * kLanes) * hn::Set(kD, scale);
    size = hn::Or(size, own[v]);
  }
  // With few labels, most rows of a gradient are 0.
  if (hn::AllTrue(kD, size == hn::Zero(kD))) return;
  const uint32_t* indices = a.indices.data();
  const float* values = a.values.data();
  for (size_t k = a.starts[row], end = a.starts[row + 1]; k < end; ++k) {
    float* target = y + indices[k] * width;
    const auto value = hn::Set(kD, values[k]);
    for (size_t v = 0; v < kVectors; ++v)
      hn::StoreU(hn::MulAdd(value, own[v], hn::LoadU(kD, target + v * kLanes)),
                 kD, target + v * kLanes);
  }
}

void Scatter(const SparseMatrix<float>& a, float scale, const float* x,
             size_t width, float* y) {
  for (size_t row = 0; row < a.rows(); ++row, x += width) {
    size_t c = 0;
    for (; c + 4 * kLanes <= width; c += 4 * kLanes)
      ScatterStrip<4>(a, row, scale, x + c, width, y + c);
    for (; c + 2 * kLanes <= width; c += 2 * kLanes)
      ScatterStrip<2>(a, row, scale, x + c, width, y + c);
    if (c < width) ScatterStrip<1>(a, row, scale, x + c, width, y + c);
  }
}

void Dots(const SparseMatrix<float>& pattern, size_t begin, size_t end,
          const float* x, const float* y, size_t width, float* out) {
  for (size_t i = begin; i < end; ++i) {
    for (size_t k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
      const float* other = y + pattern.indices[k] * width;
      auto sum = hn::Zero(kD);
      for (size_t c = 0; c < width; c += kLanes)
        sum = hn::MulAdd(hn::LoadU(kD, x + i * width + c),
                         hn::LoadU(kD, other + c), sum);
      out[k] = hn::GetLane(hn::SumOfLanes(kD, sum));
    }
  }
}

// Decay would lead unused weights to subnormal numbers, which are slow.
HWY_INLINE auto Flushed(hn::Vec<decltype(kD)> x, float least) {
  return hn::IfThenZeroElse(hn::Abs(x) < hn::Set(kD, least), x);
}

void Adam(AdamStep step, size_t count, float* gradient, float* mean,
          float* square, float* weights) {
  const auto set = [](float value) HWY_ATTR { return hn::Set(kD, value); };
  for (size_t i = 0; i < count; i += kLanes) {
    const auto w = hn::LoadU(kD, weights + i);
    const auto g = Flushed(
        hn::MulAdd(set(step.decay), w, hn::LoadU(kD, gradient + i)), 1e-16F);
    const auto m = Flushed(
        hn::MulAdd(set(0.9F), hn::LoadU(kD, mean + i), set(0.1F) * g), 1e-20F);
    const auto v = hn::MulAdd(set(0.999F), hn::LoadU(kD, square + i),
                              hn::MulAdd(set(0.001F) * g, g, set(1e-30F)));
    const auto move =
        set(step.rate) * m / (hn::Sqrt(v * set(step.unbias)) + set(1e-8F));
    hn::StoreU(Flushed(w - move, 1e-10F), kD, weights + i);
    hn::StoreU(m, kD, mean + i);
    hn::StoreU(v, kD, square + i);
    hn::StoreU(hn::Zero(kD), kD, gradient + i);
  }
}

}  // namespace

const Kernels* KernelTable() {
  static constexpr Kernels kTable = {Add,     Drop, Activate, Gate,
                                     Scatter, Dots, Adam};
  return &kTable;
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(KernelTable);

const Kernels& Kernels::Get() { return *HWY_DYNAMIC_DISPATCH(KernelTable)(); }

}  // namespace graphinfo
#endif
