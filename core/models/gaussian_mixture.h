#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/status.h"
#include "core/linalg/ellipsoid.h"

namespace graphinfo {

class GaussianMixture {
 public:
  // By EM from k-means++ seeds, with full covariances, plus `ridge`.
  // Parts that starve are dropped. Nothing if none is left, or if stopped.
  static std::optional<GaussianMixture> Fit(const Points& x, size_t parts,
                                            double ridge, uint64_t seed,
                                            const Context& context);

  // The same from shells about the mean, for tails heavier than a Gaussian's.
  static std::optional<GaussianMixture> FitShells(const Points& x, size_t parts,
                                                  double ridge,
                                                  const Context& context);

  // The same for other rows, by a few rounds from this mixture.
  std::optional<GaussianMixture> Adapted(const Points& x, int rounds,
                                         double ridge,
                                         const Context& context) const;

  size_t parts() const { return parts_.size(); }
  double parameters() const;

  std::vector<double> LogDensities(const TiledPoints& x) const;
  // The sum of -log density over the rows.
  double Surprise(const Points& x) const;
  void Draw(RandomStream& random, double* row) const;
  // A sample in which each part has its very share, mean and covariance. Rows
  // are in order of part.
  absl::StatusOr<Matrix<double>> DrawMatched(size_t rows, RandomStream random,
                                             const Context& context) const;

 private:
  struct Part {
    double share;
    Ellipsoid shape;
  };

  static std::optional<GaussianMixture> Train(const TiledPoints& x,
                                              Matrix<double> chances,
                                              int rounds, double ridge,
                                              const Context& context);

  // Fills each part's row of `chances` with the chance that it made each row
  // of x, and returns LogDensities(x).
  std::vector<double> Assign(const TiledPoints& x,
                             Matrix<double>& chances) const;

  size_t dimensions_ = 0;
  std::vector<Part> parts_;
};

}  // namespace graphinfo
