#include "core/linalg/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/SVD>
#include <algorithm>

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

Matrix<double> LowerInverse(const Points& a) {
  return Evaluate(RowMajor(
      View(a).triangularView<Eigen::Lower>().solve(View(Identity(a.size())))));
}

}  // namespace graphinfo
