// Each part sees a strip of rows in its own standard coordinates z. Those give
// its density, and their weighted moments are near those of a standard normal,
// so floats lose little in summing them. Sums stay in vectors until the end.

#include "core/linalg/mixture_round.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/mixture_round.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "core/linalg/rough_exp-inl.h"
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<float, 16> kD;
constexpr size_t kLanes = hn::MaxLanes(kD);
constexpr size_t kVectors = 8;
constexpr size_t kStrip = kVectors * kLanes;
using Vector = hn::Vec<decltype(kD)>;

// Writes z, a strip for each column, and the log density.
HWY_INLINE void Standardize(const float* rule, size_t d, const float* x,
                            float* z, float* logs) {
  constexpr size_t kHalf = kVectors / 2;
  for (size_t at = 0; at < kStrip; at += kHalf * kLanes) {
    Vector squares[kHalf];
    for (Vector& square : squares) square = hn::Zero(kD);
    const float* factor = rule + 1;
    for (size_t i = 0; i < d; ++i) {
      Vector sums[kHalf];
      const Vector offset = hn::Set(kD, *factor++);
      for (Vector& sum : sums) sum = offset;
      for (size_t j = 0; j <= i; ++j) {
        const Vector own = hn::Set(kD, *factor++);
        for (size_t v = 0; v < kHalf; ++v)
          sums[v] = hn::MulAdd(
              own, hn::Load(kD, x + j * kStrip + at + v * kLanes), sums[v]);
      }
      for (size_t v = 0; v < kHalf; ++v) {
        hn::Store(sums[v], kD, z + i * kStrip + at + v * kLanes);
        squares[v] = hn::MulAdd(sums[v], sums[v], squares[v]);
      }
    }
    for (size_t v = 0; v < kHalf; ++v)
      hn::Store(hn::MulAdd(squares[v], hn::Set(kD, -0.5F), hn::Set(kD, *rule)),
                kD, logs + at + v * kLanes);
  }
}

// Turns logs into odds, and writes what makes those chances: 0 past `rows`.
// Returns the sum of the rows' log densities.
HWY_INLINE float Weigh(Matrix<float>& logs, size_t rows, float* scales) {
  Vector tops = hn::Zero(kD);
  Vector product = hn::Set(kD, 1);
  for (size_t at = 0; at < kStrip; at += kLanes) {
    Vector top = hn::Load(kD, logs.row(0) + at);
    for (size_t p = 1; p < logs.rows(); ++p)
      top = hn::Max(top, hn::Load(kD, logs.row(p) + at));
    Vector total = hn::Zero(kD);
    float* own = logs.row(0) + at;
    for (size_t p = logs.rows(); p > 0; --p, own += kStrip) {
      const Vector odds = RoughExp(kD, hn::Load(kD, own) - top);
      hn::Store(odds, kD, own);
      total = total + odds;
    }
    const auto real = hn::FirstN(kD, rows - std::min(rows, at));
    hn::Store(hn::IfThenElseZero(real, hn::Set(kD, 1) / total), kD,
              scales + at);
    tops = tops + hn::IfThenElseZero(real, top);
    product = hn::IfThenElse(real, product * total, product);
  }
  return hn::GetLane(hn::SumOfLanes(kD, tops + hn::Log(kD, product)));
}

// Adds the weighted moments of z, laid out as a rule is.
HWY_INLINE void AddMoments(const float* odds, const float* scales, size_t d,
                           const float* z, float* sums) {
  Vector own[kVectors];
  const auto add = [&](Vector value) HWY_ATTR {
    hn::Store(hn::Load(kD, sums) + value, kD, sums);
    sums += kLanes;
  };
  const auto total = [&]() HWY_ATTR {
    return ((own[0] + own[1]) + (own[2] + own[3])) +
           ((own[4] + own[5]) + (own[6] + own[7]));
  };
  HWY_ALIGN float weights[kStrip];
  for (size_t v = 0; v < kVectors; ++v) {
    own[v] =
        hn::Load(kD, odds + v * kLanes) * hn::Load(kD, scales + v * kLanes);
    hn::Store(own[v], kD, weights + v * kLanes);
  }
  add(total());
  for (size_t i = 0; i < d; ++i) {
    for (size_t v = 0; v < kVectors; ++v)
      own[v] = hn::Load(kD, weights + v * kLanes) *
               hn::Load(kD, z + i * kStrip + v * kLanes);
    add(total());
    for (const float* other = z; other <= z + i * kStrip; other += kStrip) {
      Vector even = own[0] * hn::Load(kD, other);
      Vector odd = own[1] * hn::Load(kD, other + kLanes);
      for (size_t v = 2; v < kVectors; v += 2) {
        even = hn::MulAdd(own[v], hn::Load(kD, other + v * kLanes), even);
        odd =
            hn::MulAdd(own[v + 1], hn::Load(kD, other + (v + 1) * kLanes), odd);
      }
      add(even + odd);
    }
  }
}

// kColumns is 0 for any.
template <size_t kColumns>
double SweepAs(const TiledPoints& x, const Matrix<float>& rules,
               Matrix<double>& moments) {
  constexpr size_t kRows = TiledPoints::kRows;
  const size_t d = kColumns > 0 ? kColumns : x.dimensions();
  const size_t parts = rules.rows();
  Matrix<float> strip(d + 1, kStrip);
  float* const scales = strip.row(d);
  Matrix<float> z(parts, d * kStrip);
  Matrix<float> logs(parts, kStrip);
  auto sums = Matrix<float>::Zeros(parts, rules.columns() * kLanes);
  double surprise = 0;
  for (size_t first = 0; first < x.size(); first += kStrip) {
    const double* tile = x.tile(first / kRows * kRows) + first % kRows;
    for (size_t j = 0; j < d; ++j)
      std::copy_n(tile + j * kRows, kStrip, strip.row(j));
    for (size_t p = 0; p < parts; ++p)
      Standardize(rules.row(p), d, strip.row(0), z.row(p), logs.row(p));
    surprise -= Weigh(logs, x.size() - first, scales);
    for (size_t p = 0; p < parts; ++p)
      AddMoments(logs.row(p), scales, d, z.row(p), sums.row(p));
  }
  for (size_t m = 0; m < moments.values().size(); ++m)
    moments.values()[m] =
        hn::GetLane(hn::SumOfLanes(kD, hn::Load(kD, sums.row(0) + m * kLanes)));
  return surprise;
}

}  // namespace

// A rule is a part's log density at its centre, then for each z_i its offset
// and its factors for x_0 to x_i.
double SweepRows(const TiledPoints& x, const Matrix<float>& rules,
                 Matrix<double>& moments) {
  const size_t d = x.dimensions();
  return (d == 2   ? SweepAs<2>
          : d == 3 ? SweepAs<3>
          : d == 4 ? SweepAs<4>
                   : SweepAs<0>)(x, rules, moments);
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(SweepRows);

namespace {

// False if rounding to floats would move z by more than about 1e-4.
bool WriteRule(const MixturePart& part, float* rule) {
  constexpr double kMostGain = 2000;
  const Ellipsoid& shape = part.shape;
  const size_t d = shape.mean().size();
  *rule++ = static_cast<float>(std::log(part.share) - shape.log_volume() -
                               static_cast<double>(d) / 2 *
                                   std::log(2 * std::numbers::pi));
  for (size_t i = 0; i < d; ++i) {
    const double* factors = shape.inverse_root().row(i);
    double offset = 0;
    double gain = 0;
    for (size_t j = 0; j <= i; ++j) {
      offset -= factors[j] * shape.mean()[j];
      gain += std::abs(factors[j]) * (std::abs(shape.mean()[j]) + 1);
    }
    if (!(gain < kMostGain)) return false;
    *rule++ = static_cast<float>(offset);
    rule = std::copy_n(factors, i + 1, rule);
  }
  return true;
}

// From the moments of z. Nothing unless it is of much the same size and place.
std::optional<Ellipsoid> Moved(const Ellipsoid& shape, const double* moments,
                               double ridge) {
  const size_t d = shape.mean().size();
  const double weight = *moments++;
  std::vector<double> centre(d);
  Matrix<double> spread(d, d);
  double size = 0;
  for (size_t i = 0; i < d; ++i) {
    centre[i] = *moments++ / weight;
    size += moments[i] / weight;
    for (size_t j = 0; j <= i; ++j)
      spread(i, j) = spread(j, i) = *moments++ / weight - centre[i] * centre[j];
  }
  const Matrix<double>& root = shape.root();
  std::vector<double> half(d);
  Matrix<double> covariance(d, d);
  for (size_t i = 0; i < d; ++i) {
    for (size_t k = 0; k <= i; ++k)
      half[k] = std::inner_product(root.row(i), root.row(i) + i + 1,
                                   spread.row(k), 0.0);
    for (size_t j = 0; j <= i; ++j)
      covariance(i, j) = std::inner_product(root.row(j), root.row(j) + j + 1,
                                            half.data(), i == j ? ridge : 0.0);
  }
  shape.Place(centre.data(), half.data());
  std::optional<Ellipsoid> moved =
      Ellipsoid::Of(std::move(half), std::move(covariance), weight);
  for (size_t j = 0; moved && j < d; ++j) {
    if (!(std::pow(moved->root()(j, j) / root(j, j), 2) >
          1e-2 * size / static_cast<double>(d)))
      return std::nullopt;
  }
  return moved;
}

}  // namespace

std::optional<MixtureRound> QuickRound(const TiledPoints& x,
                                       std::span<const MixturePart> parts,
                                       double ridge, double least) {
  const size_t d = x.dimensions();
  Matrix<float> rules(parts.size(), (d + 1) * (d + 2) / 2);
  for (size_t p = 0; p < parts.size(); ++p) {
    if (!WriteRule(parts[p], rules.row(p))) return std::nullopt;
  }
  Matrix<double> moments(rules.rows(), rules.columns());
  MixtureRound round{HWY_DYNAMIC_DISPATCH(SweepRows)(x, rules, moments), {}};
  // A row so far from every part that floats cannot say which is nearest.
  if (!(round.surprise < 1e3 * static_cast<double>(x.size())))
    return std::nullopt;
  for (size_t p = 0; p < parts.size(); ++p) {
    if (moments(p, 0) < least) continue;
    std::optional<Ellipsoid> shape =
        Moved(parts[p].shape, moments.row(p), ridge);
    if (!shape) return std::nullopt;
    round.shapes.push_back(*std::move(shape));
  }
  return round;
}

}  // namespace graphinfo
#endif
