#include "core/linalg/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/SVD>
#include <algorithm>
#include <array>

#include "core/linalg/eigen_views.h"

namespace graphinfo {
namespace {

template <typename Expression>
Matrix<double> Evaluate(const Expression& expression) {
  Matrix<double> result(expression.rows(), expression.cols());
  Writable(result.row(0), result.rows(), result.columns()).noalias() =
      expression;
  return result;
}

Eigen::Map<const Eigen::RowVectorXd> RowOf(const double* values, size_t size) {
  return {values, static_cast<Index>(size)};
}

// In a few columns, a general matrix product spends most of its time packing.
// Calls `body` with the width as a constant, or returns false if it is larger.
template <int kWidth = 8, typename Body>
bool WithSmallWidth(size_t width, Body body) {
  if (width == kWidth) {
    body(std::integral_constant<int, kWidth>());
    return true;
  }
  if constexpr (kWidth > 1) return WithSmallWidth<kWidth - 1>(width, body);
  return false;
}

// (row - mean) map, for an upper triangular map.
template <int kWidth>
std::array<double, kWidth> MapRow(const double* row, const double* mean,
                                  const double* map) {
  std::array<double, kWidth> mapped{};
#pragma GCC unroll 8
  for (int i = 0; i < kWidth; ++i) {
#pragma GCC unroll 8
    for (int j = i; j < kWidth; ++j)
      mapped[j] += (row[i] - mean[i]) * map[i * kWidth + j];
  }
  return mapped;
}

template <int kWidth>
void SmallMoments(const Points& x, std::span<const double> weights,
                  double* mean, double* covariance) {
  std::array<double, kWidth> centre{};
  double total = 0;
  for (size_t r = 0; r < x.size(); ++r) {
    total += weights[r];
    for (int j = 0; j < kWidth; ++j)
      centre[j] += weights[r] * x.row(0)[r * kWidth + j];
  }
  for (int j = 0; j < kWidth; ++j) mean[j] = centre[j] /= total;
  std::array<std::array<double, kWidth>, kWidth> sums{};
  for (size_t r = 0; r < x.size(); ++r) {
    const double* row = x.row(0) + r * kWidth;
#pragma GCC unroll 8
    for (int i = 0; i < kWidth; ++i) {
#pragma GCC unroll 8
      for (int j = 0; j <= i; ++j)
        sums[i][j] += weights[r] * (row[i] - centre[i]) * (row[j] - centre[j]);
    }
  }
  for (int i = 0; i < kWidth; ++i) {
    for (int j = 0; j <= i; ++j)
      covariance[i * kWidth + j] = covariance[j * kWidth + i] =
          sums[i][j] / total;
  }
}

Matrix<double> SolveNormalEquations(const Points& basis, const Points& right) {
  RowMajor gram = View(CrossProduct(basis, basis));
  gram.diagonal().array() += 1e-12 * gram.trace();
  return Evaluate(Eigen::LLT<RowMajor>(gram).solve(View(right)));
}

}  // namespace

Matrix<double> Identity(size_t size) {
  return Evaluate(
      RowMajor::Identity(static_cast<Index>(size), static_cast<Index>(size)));
}

Matrix<double> Product(const Points& a, const Points& b) {
  return Evaluate(View(a) * View(b));
}

Matrix<double> CrossProduct(const Points& a, const Points& b) {
  return Evaluate(View(a).transpose() * View(b));
}

Matrix<double> NearestOrthogonal(const Points& a) {
  const Eigen::JacobiSVD<RowMajor, Eigen::NoQRPreconditioner> svd(
      View(a), Eigen::ComputeFullU | Eigen::ComputeFullV);
  return Evaluate(svd.matrixU() * svd.matrixV().transpose());
}

std::pair<Matrix<double>, Matrix<double>> SingularVectors(const Points& a,
                                                          size_t count) {
  const auto rows = static_cast<Index>(a.size());
  const auto columns = static_cast<Index>(a.dimensions());
  RowMajor square =
      RowMajor::Zero(std::max(rows, columns), std::max(rows, columns));
  square.topLeftCorner(rows, columns) = View(a);
  const Eigen::JacobiSVD<RowMajor, Eigen::NoQRPreconditioner> svd(
      square, Eigen::ComputeFullU | Eigen::ComputeFullV);
  return {Evaluate(svd.matrixU().topLeftCorner(rows, count)),
          Evaluate(svd.matrixV().topLeftCorner(columns, count))};
}

Matrix<double> Gram(const Points& a) {
  const Matrix<double> columns = Evaluate(View(a).transpose());
  return CrossProduct(columns, columns);
}

std::optional<Matrix<double>> CholeskyRoot(const Points& a) {
  const Eigen::LLT<RowMajor> cholesky{RowMajor(View(a))};
  if (cholesky.info() != Eigen::Success ||
      !View(a).isApprox(View(a).transpose(), 1e-9))
    return std::nullopt;
  return Evaluate(RowMajor(cholesky.matrixL()));
}

Matrix<double> NearestSemidefinite(const Points& a) {
  // The polar factor flips the negative eigenvalues.
  const Matrix<double> positive = CrossProduct(NearestOrthogonal(a), a);
  return Evaluate(View(a) / 2 +
                  (View(positive) + View(positive).transpose()) / 4);
}

Matrix<double> LeastSquares(const Points& basis, const Points& targets) {
  return SolveNormalEquations(basis, CrossProduct(basis, targets));
}

Matrix<double> PseudoInverse(const Points& basis) {
  return SolveNormalEquations(basis, Evaluate(View(basis).transpose()));
}

void RoughExp(std::span<double> values) {
  Eigen::Map<Eigen::ArrayXd> all(values.data(),
                                 static_cast<Index>(values.size()));
  Eigen::ArrayXf powers = all.max(-40.0).cast<float>();
  powers = (powers.exp() - 1e-13F).max(0.0F);
  all = powers.cast<double>();
}

std::optional<Ellipsoid> Ellipsoid::Fit(const Points& x,
                                        std::span<const double> weights,
                                        double ridge) {
  const size_t d = x.dimensions();
  Eigen::RowVectorXd mean(d);
  RowMajor covariance(d, d);
  if (!WithSmallWidth(d, [&](auto width) {
        SmallMoments<width>(x, weights, mean.data(), covariance.data());
      })) {
    const auto w = RowOf(weights.data(), weights.size());
    const double total = w.sum();
    mean = w * View(x) / total;
    const Eigen::VectorXd roots = (w.transpose() / total).cwiseSqrt();
    const Matrix<double> scaled =
        Evaluate(roots.asDiagonal() * (View(x).rowwise() - mean));
    covariance = View(CrossProduct(scaled, scaled));
  }
  covariance.diagonal().array() += ridge;
  const Eigen::LLT<RowMajor> cholesky(covariance);
  Ellipsoid fit;
  fit.log_volume_ = cholesky.matrixLLT().diagonal().array().log().sum();
  if (cholesky.info() != Eigen::Success || !std::isfinite(fit.log_volume_))
    return std::nullopt;
  fit.mean_.assign(mean.begin(), mean.end());
  fit.root_ = Evaluate(RowMajor(cholesky.matrixU()));
  fit.inverse_root_ =
      Evaluate(RowMajor(cholesky.matrixU().solve(View(Identity(d)))));
  return fit;
}

void Ellipsoid::Standardize(const Points& x, double* out) const {
  const auto small = [&](auto width) {
    for (size_t i = 0; i < x.size(); ++i)
      std::ranges::copy(
          MapRow<width>(x.row(i), mean_.data(), inverse_root_.row(0)),
          out + i * width);
  };
  if (WithSmallWidth(x.dimensions(), small)) return;
  const RowMajor centred =
      View(x).rowwise() - RowOf(mean_.data(), mean_.size());
  Writable(out, x.size(), x.dimensions()).noalias() =
      centred * View(inverse_root_);
}

void Ellipsoid::SquaredRadii(const Points& x, double* out) const {
  const auto small = [&, rows = x.size(), first = x.row(0)](auto width) {
    for (size_t i = 0; i < rows; ++i) {
      double square = 0;
      for (const double value :
           MapRow<width>(first + i * width, mean_.data(), inverse_root_.row(0)))
        square += value * value;
      out[i] = square;
    }
  };
  if (WithSmallWidth(x.dimensions(), small)) return;
  Matrix<double> standard(x.size(), x.dimensions());
  Standardize(x, standard.row(0));
  Writable(out, x.size(), 1) = View(standard).rowwise().squaredNorm();
}

void Ellipsoid::Place(const double* standard, double* out) const {
  for (size_t j = 0; j < mean_.size(); ++j) {
    out[j] = mean_[j];
    for (size_t i = 0; i <= j; ++i) out[j] += standard[i] * root_(i, j);
  }
}

}  // namespace graphinfo
