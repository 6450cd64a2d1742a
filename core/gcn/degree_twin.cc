#include "core/gcn/degree_twin.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace graphinfo {

absl::StatusOr<GraphModel> DegreeTwin(std::string name, const GraphModel& model,
                                      double tau) {
  GraphModelOptions options = model.options();
  const std::vector<double>& k = options.shares;
  if (options.kernel != Kernel::kBlocks || options.latent || k.size() < 2 ||
      k[0] * k[1] == 0)
    return Invalid("tau: needs ", model.name(),
                   " to be a block model of two or more blocks");
  const std::pair<size_t, double> moves[] = {
      {0, k[1] / k[0]}, {1, -1}, {k.size(), -1}, {k.size() + 1, k[0] / k[1]}};
  double lowest = -INFINITY;
  double highest = INFINITY;
  for (const auto& [cell, rate] : moves) {
    double& p = options.probabilities[cell];
    lowest = std::max(lowest, std::min(-p / rate, (1 - p) / rate));
    highest = std::min(highest, std::max(-p / rate, (1 - p) / rate));
    p = std::clamp(p + tau * rate, 0.0, 1.0);  // Against rounding at the ends.
  }
  if (!(tau >= lowest - 1e-12 && tau <= highest + 1e-12))
    return Invalid("tau: is ", tau, "; it must be from ", lowest, " to ",
                   highest, ", or a probability would leave [0, 1]");
  return GraphModel::Make(std::move(name), "tau", std::move(options));
}

}  // namespace graphinfo
