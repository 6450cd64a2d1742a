#include "core/linalg/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/SVD>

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

std::optional<Ellipsoid> Ellipsoid::Fit(const Points& x,
                                        std::span<const double> weights,
                                        double ridge) {
  const size_t d = x.dimensions();
  const auto w = RowOf(weights.data(), weights.size());
  const Eigen::RowVectorXd mean = w * View(x) / w.sum();
  const Matrix<double> scaled =
      Evaluate((w.transpose() / w.sum()).cwiseSqrt().asDiagonal() *
               (View(x).rowwise() - mean));
  RowMajor covariance = View(CrossProduct(scaled, scaled));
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
  const RowMajor centred =
      View(x).rowwise() - RowOf(mean_.data(), mean_.size());
  Writable(out, x.size(), x.dimensions()).noalias() =
      centred * View(inverse_root_);
}

void Ellipsoid::SquaredRadii(const Points& x, double* out) const {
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
