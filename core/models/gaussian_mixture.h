#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/status.h"
#include "core/linalg/ellipsoid.h"
#include "core/linalg/mixture_round.h"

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

  // One part, whose covariance is the identity.
  static GaussianMixture Standard(std::span<const double> mean);

  // Fitted to other rows, by a few rounds from this mixture.
  std::optional<GaussianMixture> Adapted(const TiledPoints& x, int rounds,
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
  // From each row's part, which counts as the first round.
  static std::optional<GaussianMixture> Train(const Points& x,
                                              std::span<const uint32_t> owners,
                                              size_t parts, int rounds,
                                              double ridge,
                                              const Context& context);
  // Nothing if no shape is left.
  static std::optional<GaussianMixture> Of(std::vector<Ellipsoid> shapes);
  MixtureRound ExactRound(const TiledPoints& x, double ridge,
                          const Context& context) const;

  // Fills each part's row of `chances` with the chance that it made each row
  // of x, and returns LogDensities(x).
  std::vector<double> Assign(const TiledPoints& x,
                             Matrix<double>& chances) const;

  size_t dimensions_ = 0;
  std::vector<MixturePart> parts_;
};

}  // namespace graphinfo
