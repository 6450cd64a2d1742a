#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/base/matrix.h"

// What fitting Gaussians and their mixtures repeats, in vector instructions, on
// one thread.

namespace graphinfo {

// A table in tiles of rows. Each tile holds its columns one after another, so a
// vector is one column of a few rows. The last is padded with zeros.
class TiledPoints {
 public:
  static constexpr size_t kRows = 128;

  // NOLINTNEXTLINE(google-explicit-constructor): only a change of layout.
  TiledPoints(const Points& x);
  // NOLINTNEXTLINE(google-explicit-constructor)
  TiledPoints(const Matrix<double>& x) : TiledPoints(Points(x)) {}

  size_t size() const { return size_; }
  size_t dimensions() const { return dimensions_; }
  // Of the rows from `first`, a multiple of kRows.
  const double* tile(size_t first) const {
    return &values_[first * dimensions_];
  }

 private:
  size_t size_;
  size_t dimensions_;
  std::vector<double> values_;
};

// A normal law, as the affine map between it and the standard one.
class Ellipsoid {
 public:
  // From the weighted mean and covariance, with `ridge` added to the diagonal.
  // Nothing if that is singular.
  static std::optional<Ellipsoid> Fit(const TiledPoints& x,
                                      std::span<const double> weights,
                                      double ridge);

  // Reads the lower triangle of the covariance.
  static std::optional<Ellipsoid> Of(std::vector<double> mean,
                                     Matrix<double> covariance, double weight);

  std::span<const double> mean() const { return mean_; }
  // Lower triangular; the covariance is root root'.
  const Matrix<double>& root() const { return root_; }
  const Matrix<double>& inverse_root() const { return inverse_root_; }
  // Half the log determinant of the covariance.
  double log_volume() const { return log_volume_; }
  double weight() const { return weight_; }
  void Standardize(const Points& x, double* out) const;
  // The squared length of each standardised row, times `scale`, plus `shift`.
  void SquaredRadii(const TiledPoints& x, double* out, double scale = 1,
                    double shift = 0) const;
  // The inverse of Standardize, for one row.
  void Place(const double* standard, double* out) const;

 private:
  std::vector<double> mean_;
  Matrix<double> root_;
  Matrix<double> inverse_root_;
  double log_volume_ = 0;
  double weight_ = 0;  // Of all its rows.
};

// Writes each row's squared distance from a point, or its cap if that is less.
// Returns their sum.
double CappedSquares(const TiledPoints& x, const double* point,
                     std::span<const double> caps, std::span<double> out);

// Replaces each column of logs by shares that add up to 1, and returns the logs
// of the columns' totals. Good to about seven digits; a share below e^-30 of
// the largest is 0.
std::vector<double> Softmax(Matrix<double>& logs);

}  // namespace graphinfo
