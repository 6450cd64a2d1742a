#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/gaussianize.h"
#include "core/models/gaussian_mixture.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {

// A model of a sample: steps that bring it towards a Gaussian, then whitening,
// then a Gaussian or a mixture of them. It is chosen by penalised likelihood.
//
// The model does not give the entropy; neighbour distances do, so an estimate
// converges whatever the law. The model takes structure out of their way, and
// supplies samples of known entropy on which their bias can be measured.
class Reference {
 public:
  // Rows must be in random order, and span all the columns.
  static absl::StatusOr<Reference> Choose(const Points& x,
                                          const NeighborOptions& neighbors,
                                          uint64_t seed,
                                          const Context& context);

  // As in "margins, whitening, 4 Gaussians".
  std::string Describe() const;

  // Shannon entropy from the kNN graph after the steps, which are fitted anew.
  // Its bias is not taken off.
  absl::StatusOr<double> RawEntropy(const Points& x,
                                    const Context& context) const;

  struct Calibrated {
    double value;
    double bias;           // Taken off the raw entropy.
    double bias_variance;  // Of the simulation that measured it.
    // How far the estimate is below the model's own entropy: structure that
    // only the neighbours saw. In high dimension they see part of it, so a
    // large misfit there means that the value is still too high.
    double misfit;
  };
  absl::StatusOr<Calibrated> Entropy(const Points& x,
                                     const Context& context) const;

 private:
  // The raw entropy, and the model's mean -log density, of one sample.
  struct Measures {
    double raw;
    double model;
  };
  absl::StatusOr<Measures> Measure(const Points& x, std::span<const Step> steps,
                                   const Context& context) const;
  absl::StatusOr<Measures> Simulate(size_t n, size_t d, size_t repeat,
                                    const Context& context) const;

  std::vector<Step> steps_;
  std::optional<GaussianMixture> mixture_;
  NeighborOptions neighbors_;
  uint64_t seed_ = 0;
};

}  // namespace graphinfo
