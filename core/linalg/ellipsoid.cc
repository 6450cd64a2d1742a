#include "core/linalg/ellipsoid.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/linalg/dense.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/ellipsoid.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "core/linalg/rough_exp-inl.h"
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<double, 8> kD;
constexpr size_t kLanes = hn::MaxLanes(kD);
constexpr size_t kRows = TiledPoints::kRows;
constexpr size_t kAtOnce = 8;  // Vectors, enough to hide the latency of a sum.
using Vector = hn::Vec<decltype(kD)>;
using Strip = std::array<double, kRows>;

HWY_INLINE double TileDot(const double* a, const double* b) {
  Vector sums[4] = {hn::Zero(kD), hn::Zero(kD), hn::Zero(kD), hn::Zero(kD)};
  for (size_t r = 0; r < kRows; r += 4 * kLanes) {
    for (size_t v = 0; v < 4; ++v)
      sums[v] = hn::MulAdd(hn::LoadU(kD, a + r + v * kLanes),
                           hn::LoadU(kD, b + r + v * kLanes), sums[v]);
  }
  return hn::GetLane(
      hn::SumOfLanes(kD, (sums[0] + sums[1]) + (sums[2] + sums[3])));
}

// The values from `first` on, padded with zeros in `spare` if they are too few.
HWY_INLINE const double* Padded(std::span<const double> values, size_t first,
                                Strip& spare) {
  if (first + kRows <= values.size()) return &values[first];
  std::fill(std::ranges::copy(values.subspan(first), spare.begin()).out,
            spare.end(), 0);
  return spare.data();
}

HWY_INLINE void Centre(const double* tile, std::span<const double> mean,
                       double* out) {
  for (size_t j = 0; j < mean.size(); ++j) {
    const Vector centre = hn::Set(kD, mean[j]);
    for (size_t at = j * kRows; at < (j + 1) * kRows; at += kLanes)
      hn::StoreU(hn::LoadU(kD, tile + at) - centre, kD, out + at);
  }
}

HWY_INLINE void SoftmaxOfLanes(double* logs, size_t count, size_t stride,
                               double* totals) {
  Vector top = hn::LoadU(kD, logs);
  for (size_t p = 1; p < count; ++p)
    top = hn::Max(top, hn::LoadU(kD, logs + p * stride));
  Vector total = hn::Zero(kD);
  for (size_t p = 0; p < count; ++p) {
    const Vector share = RoughExp(kD, hn::LoadU(kD, logs + p * stride) - top);
    hn::StoreU(share, kD, logs + p * stride);
    total = total + share;
  }
  const Vector scale = hn::Set(kD, 1) / total;
  for (size_t p = 0; p < count; ++p)
    hn::StoreU(hn::LoadU(kD, logs + p * stride) * scale, kD, logs + p * stride);
  hn::StoreU(top + hn::Log(kD, total), kD, totals);
}

}  // namespace

// Fills the mean and the lower triangle of the sums of squares about it.
// Returns the weight.
double Moments(const TiledPoints& x, std::span<const double> weights,
               std::span<double> mean, Matrix<double>& squares) {
  const size_t d = x.dimensions();
  Strip spare;
  Strip weighted;
  weighted.fill(1);
  double total = 0;
  for (size_t first = 0; first < x.size(); first += kRows) {
    const double* own = Padded(weights, first, spare);
    total += TileDot(own, weighted.data());
    for (size_t j = 0; j < d; ++j)
      mean[j] += TileDot(own, x.tile(first) + j * kRows);
  }
  for (double& centre : mean) centre /= total;
  Matrix<double> centred(d, kRows);
  for (size_t first = 0; first < x.size(); first += kRows) {
    const double* own = Padded(weights, first, spare);
    Centre(x.tile(first), mean, centred.row(0));
    for (size_t i = 0; i < d; ++i) {
      const double* column = centred.row(i);
      for (size_t r = 0; r < kRows; r += kLanes)
        hn::StoreU(hn::LoadU(kD, own + r) * hn::LoadU(kD, column + r), kD,
                   &weighted[r]);
      for (size_t j = 0; j <= i; ++j)
        squares(i, j) += TileDot(weighted.data(), centred.row(j));
    }
  }
  return total;
}

// Calls take(first, tile) with each tile of map (x - mean), for a lower
// triangular map.
template <typename Take>
HWY_INLINE void EachMapped(const TiledPoints& x, std::span<const double> mean,
                           const Matrix<double>& map, Take take) {
  Matrix<double> mapped(x.dimensions(), kRows);
  double* const tile = mapped.row(0);
  for (size_t first = 0; first < x.size(); first += kRows) {
    Centre(x.tile(first), mean, tile);
    for (size_t r = 0; r < kRows; r += kAtOnce * kLanes) {
      for (size_t i = mean.size(); i-- > 0;) {
        const double* factors = map.row(i);
        Vector sums[kAtOnce];
        for (Vector& sum : sums) sum = hn::Zero(kD);
        for (size_t j = 0; j <= i; ++j) {
          const Vector factor = hn::Set(kD, factors[j]);
          for (size_t v = 0; v < kAtOnce; ++v)
            sums[v] = hn::MulAdd(
                factor, hn::LoadU(kD, tile + j * kRows + r + v * kLanes),
                sums[v]);
        }
        for (size_t v = 0; v < kAtOnce; ++v)
          hn::StoreU(sums[v], kD, tile + i * kRows + r + v * kLanes);
      }
    }
    take(first, tile);
  }
}

void MapRows(const TiledPoints& x, std::span<const double> mean,
             const Matrix<double>& map, double* out) {
  EachMapped(x, mean, map, [&](size_t first, const double* tile) HWY_ATTR {
    for (size_t r = 0; r < std::min(kRows, x.size() - first); ++r) {
      for (size_t j = 0; j < mean.size(); ++j)
        out[(first + r) * mean.size() + j] = tile[j * kRows + r];
    }
  });
}

void Radii(const TiledPoints& x, std::span<const double> mean,
           const Matrix<double>& map, double* out, double scale, double shift) {
  EachMapped(x, mean, map, [&](size_t first, const double* tile) HWY_ATTR {
    Strip spare;
    double* const squares =
        first + kRows <= x.size() ? out + first : spare.data();
    const size_t d = mean.size();
    const Vector factor = hn::Set(kD, scale);
    const Vector offset = hn::Set(kD, shift);
    for (size_t r = 0; r < kRows; r += kLanes) {
      Vector sum = hn::Zero(kD);
      for (size_t j = 0; j < d; ++j) {
        const Vector value = hn::LoadU(kD, tile + j * kRows + r);
        sum = hn::MulAdd(value, value, sum);
      }
      hn::StoreU(hn::MulAdd(sum, factor, offset), kD, squares + r);
    }
    if (squares == spare.data())
      std::copy_n(squares, x.size() - first, out + first);
  });
}

double SquaresUpTo(const TiledPoints& x, const double* point,
                   std::span<const double> caps, std::span<double> out) {
  Strip spare;
  Strip least;
  Vector total = hn::Zero(kD);
  for (size_t first = 0; first < x.size(); first += kRows) {
    const double* tile = x.tile(first);
    const double* cap = Padded(caps, first, spare);
    for (size_t r = 0; r < kRows; r += kAtOnce * kLanes) {
      Vector sums[kAtOnce];
      for (Vector& sum : sums) sum = hn::Zero(kD);
      for (size_t j = 0; j < x.dimensions(); ++j) {
        for (size_t v = 0; v < kAtOnce; ++v) {
          const Vector gap = hn::LoadU(kD, tile + j * kRows + r + v * kLanes) -
                             hn::Set(kD, point[j]);
          sums[v] = hn::MulAdd(gap, gap, sums[v]);
        }
      }
      for (size_t v = 0, at = r; v < kAtOnce; ++v, at += kLanes) {
        const Vector square = hn::Min(sums[v], hn::LoadU(kD, cap + at));
        hn::StoreU(square, kD, &least[at]);
        total = total + square;
      }
    }
    std::copy_n(least.begin(), std::min(kRows, x.size() - first), &out[first]);
  }
  return hn::GetLane(hn::SumOfLanes(kD, total));
}

void SoftmaxOfColumns(Matrix<double>& logs, double* totals) {
  const size_t n = logs.columns();
  const size_t whole = n / kLanes * kLanes;
  for (size_t i = 0; i < whole; i += kLanes)
    SoftmaxOfLanes(logs.row(0) + i, logs.rows(), n, totals + i);
  auto tail = Matrix<double>::Zeros(logs.rows() + 1, kLanes);
  for (size_t p = 0; p < logs.rows(); ++p)
    std::copy_n(logs.row(p) + whole, n - whole, tail.row(p));
  SoftmaxOfLanes(tail.row(0), logs.rows(), kLanes, tail.row(logs.rows()));
  for (size_t p = 0; p <= logs.rows(); ++p)
    std::copy_n(tail.row(p), n - whole,
                (p < logs.rows() ? logs.row(p) : totals) + whole);
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(Moments);
HWY_EXPORT(MapRows);
HWY_EXPORT(Radii);
HWY_EXPORT(SquaresUpTo);
HWY_EXPORT(SoftmaxOfColumns);

TiledPoints::TiledPoints(const Points& x)
    : size_(x.size()),
      dimensions_(x.dimensions()),
      values_((size_ + kRows - 1) / kRows * kRows * dimensions_) {
  for (size_t i = 0; i < size_; ++i) {
    double* first = &values_[i / kRows * kRows * dimensions_ + i % kRows];
    for (size_t j = 0; j < dimensions_; ++j) first[j * kRows] = x(i, j);
  }
}

std::optional<Ellipsoid> Ellipsoid::Fit(const TiledPoints& x,
                                        std::span<const double> weights,
                                        double ridge) {
  const size_t d = x.dimensions();
  std::vector<double> mean(d);
  auto covariance = Matrix<double>::Zeros(d, d);
  const double weight =
      HWY_DYNAMIC_DISPATCH(Moments)(x, weights, mean, covariance);
  for (double& entry : covariance.values()) entry /= weight;
  for (size_t i = 0; i < d; ++i) covariance(i, i) += ridge;
  return Of(std::move(mean), std::move(covariance), weight);
}

std::optional<Ellipsoid> Ellipsoid::Of(std::vector<double> mean,
                                       Matrix<double> covariance,
                                       double weight) {
  if (!FactorInPlace(covariance)) return std::nullopt;
  Ellipsoid fit;
  for (size_t j = 0; j < mean.size(); ++j)
    fit.log_volume_ += std::log(covariance(j, j));
  if (!std::isfinite(fit.log_volume_)) return std::nullopt;
  fit.mean_ = std::move(mean);
  fit.inverse_root_ = LowerInverse(covariance);
  fit.root_ = std::move(covariance);
  fit.weight_ = weight;
  return fit;
}

void Ellipsoid::Standardize(const Points& x, double* out) const {
  HWY_DYNAMIC_DISPATCH(MapRows)(x, mean_, inverse_root_, out);
}

void Ellipsoid::SquaredRadii(const TiledPoints& x, double* out, double scale,
                             double shift) const {
  HWY_DYNAMIC_DISPATCH(Radii)(x, mean_, inverse_root_, out, scale, shift);
}

void Ellipsoid::Place(const double* standard, double* out) const {
  for (size_t j = 0; j < mean_.size(); ++j) {
    out[j] = mean_[j];
    for (size_t i = 0; i <= j; ++i) out[j] += standard[i] * root_(j, i);
  }
}

double CappedSquares(const TiledPoints& x, const double* point,
                     std::span<const double> caps, std::span<double> out) {
  return HWY_DYNAMIC_DISPATCH(SquaresUpTo)(x, point, caps, out);
}

std::vector<double> Softmax(Matrix<double>& logs) {
  std::vector<double> totals(logs.columns());
  HWY_DYNAMIC_DISPATCH(SoftmaxOfColumns)(logs, totals.data());
  return totals;
}

}  // namespace graphinfo
#endif
