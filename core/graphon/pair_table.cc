#include "core/graphon/pair_table.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/graphon/pair_table.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, as Highway requires.
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace graphinfo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, PairTable::kPadding> kD;
constexpr size_t kLanes = hn::MaxLanes(kD);
using Vector = hn::Vec<decltype(kD)>;

HWY_INLINE Vector Load(const double* from) { return hn::LoadU(kD, from); }
HWY_INLINE Vector All(double value) { return hn::Set(kD, value); }
HWY_INLINE double Total(Vector v) { return hn::GetLane(hn::SumOfLanes(kD, v)); }

// The sum of factors[k] times the vector k strides on.
HWY_INLINE Vector Combine(const double* factors, size_t count,
                          const double* first, size_t stride) {
  Vector sum = hn::Zero(kD);
  for (size_t k = 0; k < count; ++k)
    sum = hn::MulAdd(All(factors[k]), Load(first + k * stride), sum);
  return sum;
}

}  // namespace

// In three short loops, each of which keeps several vectors in flight.
double TouchRow(const PairKernel& kernel, size_t row, const double* offsets,
                const double* squares, const Matrix<double>& covariance,
                Matrix<double>& moments) {
  const size_t d = kernel.coefficients.size();
  const size_t stride = kernel.pairs.stride(row);
  const Matrix<double>& memberships = kernel.memberships;
  const double* x = kernel.pairs.run(row, 0);
  const double* y = kernel.pairs.run(row, d);  // 0 where there is no pair.
  double* curvatures = kernel.weights.run(row, 0);
  double* means = kernel.weights.run(row, 1);
  Vector bound = hn::Zero(kD);
  for (size_t j = 0; j < stride; j += kLanes) {
    Vector offset = hn::Zero(kD);
    Vector square = hn::Zero(kD);
    for (size_t k = 0; k < memberships.rows(); ++k) {
      const Vector share = Load(memberships.row(k) + j);
      offset = hn::MulAdd(All(offsets[k]), share, offset);
      square = hn::MulAdd(All(squares[k]), share, square);
    }
    const Vector linear = Combine(kernel.coefficients.data(), d, x + j, stride);
    for (size_t c = 0; c < d; ++c)
      square =
          hn::MulAdd(Load(x + c * stride + j),
                     Combine(covariance.row(c), c + 1, x + j, stride), square);
    square = hn::MulAdd(linear, offset + offset + linear, square);
    bound = hn::MulAdd(Load(y + j), offset + linear, bound);
    hn::StoreU(hn::Sqrt(hn::Max(square, All(1e-10))), kD, curvatures + j);
    hn::StoreU(offset, kD, means + j);
  }
  // Factors of at most 2 are multiplied up, to save their logarithms.
  double logs = 0;
  for (size_t begin = 0; begin < stride; begin += 512) {
    Vector product = All(1);
    for (size_t j = begin; j < std::min(begin + 512, stride); j += kLanes) {
      const Vector present = hn::Abs(Load(y + j)) * All(2);
      const Vector xi = Load(curvatures + j);
      const Vector tail = present * hn::Exp(kD, hn::Neg(hn::Min(xi, All(200))));
      product = hn::MulAdd(product, tail, product);
      bound = hn::NegMulAdd(present * All(0.5), xi, bound);
      hn::StoreU((present - tail) / ((All(1) + tail) * xi * All(4)), kD,
                 curvatures + j);
    }
    double lanes[kLanes];
    hn::StoreU(product, kD, lanes);
    double all = 1;
    for (const double lane : lanes) all *= lane;
    logs += std::log(all);
  }
  double* sums = moments.row(0);
  for (size_t c = 0; c < d; ++c) {
    for (size_t a = 0; a <= c + 1; ++a, sums += PairTable::kPadding) {
      Vector sum = Load(sums);
      for (size_t j = 0; j < stride; j += kLanes) {
        const Vector curvature = Load(curvatures + j);
        const Vector other = a == 0
                                 ? hn::NegMulAdd(curvature + curvature,
                                                 Load(means + j), Load(y + j))
                                 : curvature * Load(x + (a - 1) * stride + j);
        sum = hn::MulAdd(Load(x + c * stride + j), other, sum);
      }
      hn::StoreU(sum, kD, sums);
    }
  }
  return Total(bound) - logs;
}

void SetRowResiduals(const PairKernel& kernel, size_t row) {
  const size_t d = kernel.coefficients.size();
  const size_t stride = kernel.pairs.stride(row);
  const double* x = kernel.pairs.run(row, 0);
  double* weights = kernel.weights.run(row, 0);
  for (size_t j = 0; j < stride; j += kLanes) {
    const Vector linear = Combine(kernel.coefficients.data(), d, x + j, stride);
    hn::StoreU(hn::NegMulAdd(Load(weights + j), linear + linear,
                             Load(x + d * stride + j)),
               kD, weights + stride + j);
  }
}

void SumPairRow(const PairKernel& kernel, size_t row, double* sums) {
  const size_t blocks = kernel.memberships.rows();
  const size_t stride = kernel.pairs.stride(row);
  const double* weights = kernel.weights.run(row, 0);
  for (size_t k = 0; k < blocks; ++k) {
    const double* shares = kernel.memberships.row(k);
    Vector curvature = hn::Zero(kD);
    Vector residual = hn::Zero(kD);
    for (size_t j = 0; j < stride; j += kLanes) {
      curvature = hn::MulAdd(Load(weights + j), Load(shares + j), curvature);
      residual =
          hn::MulAdd(Load(weights + stride + j), Load(shares + j), residual);
    }
    sums[k] = Total(curvature);
    sums[blocks + k] = Total(residual);
  }
}

void AddRowToColumns(const PairKernel& kernel, size_t row,
                     const double* amounts, Matrix<double>& columns) {
  const size_t blocks = kernel.memberships.rows();
  const size_t stride = kernel.pairs.stride(row);
  for (size_t w = 0; w < 2; ++w) {
    const double* weights = kernel.weights.run(row, w);
    for (size_t k = 0; k < blocks; ++k) {
      if (std::abs(amounts[k]) < 1e-15) continue;
      double* sums = columns.row(w * blocks + k);
      const Vector amount = All(amounts[k]);
      for (size_t j = 0; j < stride; j += kLanes)
        hn::StoreU(hn::MulAdd(amount, Load(weights + j), Load(sums + j)), kD,
                   sums + j);
    }
  }
}

}  // namespace graphinfo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphinfo {

HWY_EXPORT(TouchRow);
HWY_EXPORT(SetRowResiduals);
HWY_EXPORT(SumPairRow);
HWY_EXPORT(AddRowToColumns);

PairTable::PairTable(size_t size, size_t channels, bool directed)
    : channels_(channels), directed_(directed), starts_(size + 1) {
  for (size_t row = 0; row < size; ++row)
    starts_[row + 1] = starts_[row] + channels * stride(row);
  values_ = Buffer<double>(starts_.back());
  std::ranges::fill(values_, 0);
}

double PairKernel::Touch(size_t row, const double* offsets,
                         const double* squares,
                         const Matrix<double>& covariance,
                         Matrix<double>& moments) const {
  return HWY_DYNAMIC_DISPATCH(TouchRow)(*this, row, offsets, squares,
                                        covariance, moments);
}
void PairKernel::SetResiduals(size_t row) const {
  HWY_DYNAMIC_DISPATCH(SetRowResiduals)(*this, row);
}
void PairKernel::SumRow(size_t row, double* sums) const {
  HWY_DYNAMIC_DISPATCH(SumPairRow)(*this, row, sums);
}
void PairKernel::AddToColumns(size_t row, const double* amounts,
                              Matrix<double>& columns) const {
  HWY_DYNAMIC_DISPATCH(AddRowToColumns)(*this, row, amounts, columns);
}

}  // namespace graphinfo
#endif
