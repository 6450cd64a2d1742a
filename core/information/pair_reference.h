#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/gaussianize.h"
#include "core/information/labels.h"
#include "core/models/gaussian_mixture.h"

namespace graphinfo {

// What Reference is to one sample, for two: one map of both, which changes no
// divergence, and then a Gaussian or a mixture for each.
class PairReference {
 public:
  // The labels are 0 and 1, and the rows in random order and free of ties.
  static absl::StatusOr<PairReference> Fit(const Points& pooled,
                                           const Labels& labels, uint64_t seed,
                                           const Context& context);

  std::string Describe() const;
  // A sample after the map.
  Points sample(size_t which) const { return samples_[which]; }

  struct Calibration {
    double correction = 0;  // To add to the estimator's result on the samples.
    // The divergence between the models, less their overfit, if it is exact.
    std::optional<double> model = {};
    double model_variance = 0;
    double simulation_variance = 0;
  };
  using Estimator =
      absl::FunctionRef<absl::StatusOr<double>(const Points&, const Points&)>;

  // Measures an estimator of the divergence of order alpha on draws from the
  // models. Nothing where there are too few rows for models.
  absl::StatusOr<std::optional<Calibration>> Calibrate(
      Estimator estimator, double alpha, const Context& context) const;

 private:
  std::optional<Step> step_;
  std::array<Matrix<double>, 2> samples_;
  std::array<std::optional<GaussianMixture>, 2> models_;
  uint64_t seed_ = 0;
};

}  // namespace graphinfo
