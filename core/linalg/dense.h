#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/base/matrix.h"

// Small dense algebra, on one thread. Callers split long tables into ranges.

namespace graphinfo {

Matrix<double> Identity(size_t size);
Matrix<double> Product(const Points& a, const Points& b);
// a' b
Matrix<double> CrossProduct(const Points& a, const Points& b);
// a a'
Matrix<double> Gram(const Points& a);
// The lower triangular L with L L' = a. Nothing unless a is symmetric and
// positive definite.
std::optional<Matrix<double>> CholeskyRoot(const Points& a);
// The positive semidefinite matrix nearest to a symmetric one.
Matrix<double> NearestSemidefinite(const Points& a);
// The orthogonal matrix nearest to a square one.
Matrix<double> NearestOrthogonal(const Points& a);
// The leading left and right ones, as columns.
std::pair<Matrix<double>, Matrix<double>> SingularVectors(const Points& a,
                                                          size_t count);
// Minimises |basis c - targets|. The basis may be rank deficient.
Matrix<double> LeastSquares(const Points& basis, const Points& targets);
// The map from targets to that c.
Matrix<double> PseudoInverse(const Points& basis);

// Raises e to each value, which must be at most 0, in single precision. Below
// -30 it gives 0.
void RoughExp(std::span<double> values);

// A normal law, as the affine map between it and the standard one.
class Ellipsoid {
 public:
  // From the weighted mean and covariance, with `ridge` added to the diagonal.
  // Nothing if that is singular.
  static std::optional<Ellipsoid> Fit(const Points& x,
                                      std::span<const double> weights,
                                      double ridge);

  // Half the log determinant of the covariance.
  double log_volume() const { return log_volume_; }
  void Standardize(const Points& x, double* out) const;
  // The squared length of each standardised row.
  void SquaredRadii(const Points& x, double* out) const;
  // The inverse of Standardize, for one row.
  void Place(const double* standard, double* out) const;

 private:
  std::vector<double> mean_;
  Matrix<double> root_;  // Upper triangular; the covariance is root' root.
  Matrix<double> inverse_root_;
  double log_volume_ = 0;
};

}  // namespace graphinfo
