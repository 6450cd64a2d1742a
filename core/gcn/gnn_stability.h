#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/gcn/network.h"

namespace graphinfo {

// The displacement tau of each coordinate x, for a size g.
enum class Displacement {
  kWave,         // g sin(pi x) / pi
  kDilation,     // g x
  kTranslation,  // g
};

struct StabilityOptions {
  std::vector<double> deformations = {0.01, 0.02, 0.05, 0.1, 0.2, 0.4};
  Displacement displacement = Displacement::kWave;
};

// Tables have a row for each size, and a column for each thing that is deformed
// by x - tau(x): the kernel, the law of the positions, and the signal.
struct Stability {
  std::vector<double> gradients;  // The largest norm of the gradient of tau.
  // The root mean square change at a point, followed as it moves. This bounds
  // the Wasserstein distance between the outputs.
  Matrix<double> errors;
  Matrix<double> pooled_errors;
  // These two use the gradients up to 1/2, as the theorem does. The most error
  // for each unit of gradient; empty without one.
  std::vector<double> ratios;
  // Of the log of a row's largest error against the log of its gradient.
  std::optional<double> slope;
};

// How the continuous network changes as a model with a radial kernel is bent.
absl::StatusOr<Stability> GnnStability(const GraphModel& model,
                                       const Network& network,
                                       const StabilityOptions& options,
                                       Context& context);

}  // namespace graphinfo
