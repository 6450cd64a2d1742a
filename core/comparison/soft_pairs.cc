#include "core/comparison/soft_pairs.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "core/linalg/products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/comparison/soft_pairs.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, kNarrowStep> kD;
constexpr size_t kLanes = hn::MaxLanes(kD);

// The weight of having no partner, which lets an outlier go.
constexpr float kSlack = 1e-3F;

// (1 - x / 16)^16, a bell much like exp(-x) that ends, and costs far less.
HWY_INLINE auto Bell(hn::Vec<decltype(kD)> sixteenths) {
  auto bell = hn::Max(hn::Set(kD, 1) - sixteenths, hn::Set(kD, 0.1F));
  for (int squarings = 0; squarings < 4; ++squarings) bell = bell * bell;
  return bell;
}

HWY_INLINE float RowTimes(const float* row, const float* scales, size_t width) {
  auto sum = hn::Zero(kD);
  for (size_t j = 0; j < width; j += kLanes)
    sum = hn::MulAdd(hn::LoadU(kD, row + j), hn::LoadU(kD, scales + j), sum);
  return hn::GetLane(hn::SumOfLanes(kD, sum));
}

}  // namespace

// Returns the sum of each row's least, and leaves each column's in `nearest`.
float AddSquares(const Matrix<float>& moved, const float* squares,
                 Matrix<float>& table, float* nearest) {
  const size_t width = table.columns();
  float total = 0;
  for (size_t i = 0; i < table.rows(); ++i) {
    float* row = table.row(i);
    const auto own =
        hn::Set(kD, RowTimes(moved.row(i), moved.row(i), moved.columns()));
    auto least = hn::Set(kD, 1e30F);
    for (size_t j = 0; j < width; j += kLanes) {
      const auto distance = hn::ZeroIfNegative(
          hn::LoadU(kD, row + j) + hn::LoadU(kD, squares + j) + own);
      hn::StoreU(distance, kD, row + j);
      hn::StoreU(hn::Min(hn::LoadU(kD, nearest + j), distance), kD,
                 nearest + j);
      least = hn::Min(least, distance);
    }
    total += hn::GetLane(hn::MinOfLanes(kD, least));
  }
  return total;
}

void Balance(float temperature, bool both, Matrix<float>& table,
             float* masses) {
  const size_t width = table.columns();
  const size_t rows = table.rows();
  const auto rate = hn::Set(kD, 1 / (16 * temperature));
  float* cells = table.row(0);
  for (size_t i = 0; i < rows; ++i) {
    auto sum = hn::Zero(kD);
    for (size_t at = i * width; at < (i + 1) * width; at += kLanes) {
      const auto weight = Bell(hn::LoadU(kD, cells + at) * rate);
      hn::StoreU(weight, kD, cells + at);
      sum = sum + weight;
    }
    masses[i] = both ? 1 / (hn::GetLane(hn::SumOfLanes(kD, sum)) + kSlack) : 1;
  }
  std::vector<float> storage(width, kSlack);
  float* scales = storage.data();
  Multiply<float>({masses, 1, rows}, table, scales, 1);
  for (float& scale : storage) scale = 1 / scale;
  for (size_t i = 0; i < rows; ++i) {
    float* row = cells + i * width;
    const auto own = hn::Set(kD, masses[i]);
    auto sum = hn::Zero(kD);
    for (size_t j = 0; j < width; j += kLanes) {
      const auto weight =
          own * hn::LoadU(kD, row + j) * hn::LoadU(kD, scales + j);
      hn::StoreU(weight, kD, row + j);
      sum = sum + weight;
    }
    masses[i] = hn::GetLane(hn::SumOfLanes(kD, sum));
  }
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(AddSquares);
HWY_EXPORT(Balance);

SoftPairs::SoftPairs(const Matrix<float>& fixed, size_t moving)
    : fixed_(fixed),
      columns_(
          Matrix<float>::Zeros(fixed.columns(), PaddedWidth(fixed.rows()))),
      squares_(fixed.columns(), columns_.columns()),
      table_(moving, columns_.columns()),
      pull_(moving, fixed.columns()),
      masses_(moving) {
  // The padding is far from everything.
  std::ranges::fill(squares_.values(), 1e20F);
  for (size_t j = 0; j < fixed.rows(); ++j) {
    float square = 0;
    for (size_t k = 0; k < fixed.columns(); ++k) {
      columns_(k, j) = -2 * fixed(j, k);
      squares_(k, j) = square += fixed(j, k) * fixed(j, k);
    }
  }
}

float SoftPairs::Measure(const Matrix<float>& moved, size_t dimensions) {
  Factor<float> leading(moved);
  leading.columns = dimensions;
  Multiply(leading, Factor<float>(columns_).Rows(0, dimensions), table_.row(0));
  std::vector<float> nearest(table_.columns(), 1e30F);
  const float forward = HWY_DYNAMIC_DISPATCH(AddSquares)(
      moved, squares_.row(dimensions - 1), table_, nearest.data());
  const float back =
      std::reduce(nearest.data(), nearest.data() + fixed_.rows());
  return (forward + back) / static_cast<float>(moved.rows() + fixed_.rows());
}

void SoftPairs::Weigh(float temperature, bool both) {
  HWY_DYNAMIC_DISPATCH(Balance)
  (temperature, both, table_, masses_.data());
}

const Matrix<float>& SoftPairs::Pull() {
  Factor<float> weights(table_);
  weights.columns = fixed_.rows();
  Multiply<float>(weights, fixed_, pull_.row(0));
  return pull_;
}

}  // namespace graphinfo
#endif
