#include "core/gcn/discriminant.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linalg/decompositions.h"
#include "core/linalg/products.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

// Centres the columns, and returns their means and what they were multiplied
// by. A column that varies by no more than rounding to single precision becomes
// 0.
std::pair<std::vector<double>, std::vector<double>> Centre(Matrix<double>& x,
                                                           bool standardize) {
  const auto n = static_cast<double>(x.rows());
  std::vector<double> means(x.columns());
  std::vector<double> factors(x.columns());
  const auto each = [&](auto visit) {
    for (size_t i = 0; i < x.rows(); ++i) {
      for (size_t j = 0; j < x.columns(); ++j) visit(x(i, j), j);
    }
  };
  each([&](double value, size_t j) { means[j] += value; });
  for (double& mean : means) mean /= n;
  each([&](double& value, size_t j) {
    value -= means[j];
    factors[j] += value * value;
  });
  for (size_t j = 0; j < x.columns(); ++j) {
    const double spread = std::sqrt(factors[j] / n);
    factors[j] = spread <= 1e-6 * std::abs(means[j]) ? 0
                 : standardize                       ? 1 / spread
                                                     : 1;
  }
  each([&](double& value, size_t j) { value *= factors[j]; });
  return {means, factors};
}

// Replaces each row m of `means` with m (r' r + ridge I)^-1.
absl::Status Whiten(const Matrix<double>& r, double ridge,
                    Matrix<double>& means, const Context& context) {
  const Factor<double> rows(r);
  const bool wide = r.rows() < r.columns();
  const Factor<double> side = wide ? rows : rows.Transposed();
  Matrix<double> gram(side.rows, side.rows);
  RETURN_IF_ERROR(Multiply(side, side.Transposed(), gram.row(0), context));
  for (size_t i = 0; i < side.rows; ++i) gram(i, i) += ridge;
  // Woodbury's identity leaves the smaller system.
  Matrix<double> dual(means.rows(), wide ? r.rows() : 0);
  if (wide) Multiply<double>(means, rows.Transposed(), dual.row(0));
  if (!SolvePositive(std::move(gram), wide ? dual : means))
    return absl::InternalError("a covariance was not positive definite");
  if (!wide) return absl::OkStatus();
  Multiply<double>(dual, rows, means.row(0), -1);
  for (double& value : means.values()) value /= -ridge;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Discriminant> Discriminant::Fit(
    Matrix<double> x, std::span<const int32_t> labels, size_t classes,
    const DiscriminantOptions& options, const Context& context) {
  const size_t d = x.columns();
  const auto n = static_cast<double>(x.rows());
  const auto [centre, factors] = Centre(x, options.standardize);
  const double total = Dot(x.values(), x.values());
  std::vector<double> sizes(classes);
  for (const int32_t label : labels) ++sizes[label];
  auto means = Matrix<double>::Zeros(classes, d);
  for (size_t i = 0; i < x.rows(); ++i) {
    const double share = 1 / sizes[labels[i]];
    for (size_t j = 0; j < d; ++j) means(labels[i], j) += share * x(i, j);
  }
  for (size_t i = 0; i < x.rows(); ++i) {
    for (size_t j = 0; j < d; ++j) x(i, j) -= means(labels[i], j);
  }
  const double within = Dot(x.values(), x.values());

  Discriminant fit;
  fit.weights_ = means.Copy();
  RETURN_IF_ERROR(
      Whiten(x, total > 1e-200 ? options.ridge * within / n + 1e-9 * total : 1,
             fit.weights_, context));
  for (size_t c = 0; c < classes; ++c) {
    const std::span weights(fit.weights_.row(c), d);
    for (double& weight : weights) weight *= n;
    double offset = -Dot(weights, {means.row(c), d}) / 2;
    for (size_t j = 0; j < d; ++j) weights[j] *= factors[j];
    offset -= Dot(weights, centre);
    if (!options.balanced || sizes[c] == 0) offset += std::log(sizes[c]);
    fit.offsets_.push_back(offset);
  }
  return fit;
}

int32_t Discriminant::Predict(const double* row) const {
  const size_t d = weights_.columns();
  std::pair<double, int32_t> best = {-INFINITY, 0};
  for (int32_t c = 0; c < std::ssize(offsets_); ++c)
    best =
        std::max(best, {offsets_[c] + Dot({row, d}, {weights_.row(c), d}), c});
  return best.second;
}

}  // namespace graphinfo
