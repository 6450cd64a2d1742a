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

bool FactorInPlace(Matrix<double>& a) {
  auto own = Writable(a.row(0), a.rows(), a.columns());
  Eigen::Ref<RowMajor> whole(own);
  const Eigen::LLT<Eigen::Ref<RowMajor>> cholesky(whole);
  own.triangularView<Eigen::StrictlyUpper>().setZero();
  return cholesky.info() == Eigen::Success;
}

std::optional<Matrix<double>> CholeskyRoot(const Points& a) {
  Matrix<double> root = Evaluate(View(a));
  if (!View(a).isApprox(View(a).transpose(), 1e-9) || !FactorInPlace(root))
    return std::nullopt;
  return root;
}

Matrix<double> NearestSemidefinite(const Points& a) {
  // The polar factor flips the negative eigenvalues.
  const Matrix<double> positive = CrossProduct(NearestOrthogonal(a), a);
  return Evaluate(View(a) / 2 +
                  (View(positive) + View(positive).transpose()) / 4);
}

Matrix<double> SolveNormalEquations(const Points& squares,
                                    const Points& right) {
  RowMajor gram = View(squares);
  gram.diagonal().array() += 1e-12 * gram.trace();
  return Evaluate(Eigen::LLT<RowMajor>(gram).solve(View(right)));
}

Matrix<double> LeastSquares(const Points& basis, const Points& targets) {
  return SolveNormalEquations(CrossProduct(basis, basis),
                              CrossProduct(basis, targets));
}

Matrix<double> PseudoInverse(const Points& basis) {
  return SolveNormalEquations(CrossProduct(basis, basis),
                              Evaluate(View(basis).transpose()));
}

Matrix<double> LowerInverse(const Points& a) {
  // By rows, since Eigen's blocked solver takes microseconds to start.
  auto inverse = Matrix<double>::Zeros(a.size(), a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    double* row = inverse.row(i);
    row[i] = 1 / a(i, i);
    for (size_t k = 0; k < i; ++k) {
      const double factor = a(i, k) * row[i];
      for (size_t j = 0; j <= k; ++j) row[j] -= factor * inverse(k, j);
    }
  }
  return inverse;
}

}  // namespace graphinfo
