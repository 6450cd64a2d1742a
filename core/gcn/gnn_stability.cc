#include "core/gcn/gnn_stability.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/checks.h"
#include "core/gcn/slope.h"

namespace graphinfo {
namespace {

constexpr size_t kTargets = 3;

Nodes Displace(const Nodes& nodes, Displacement displacement, double size) {
  constexpr double kPi = std::numbers::pi;
  Nodes moved{nodes.positions.Copy(), nodes.blocks};
  for (double& x : moved.positions.values()) {
    x -= size * (displacement == Displacement::kWave ? std::sin(kPi * x) / kPi
                 : displacement == Displacement::kDilation ? x
                                                           : 1);
  }
  return moved;
}

void Summarize(Stability& result, Context& context) {
  std::vector<double> gradients;
  std::vector<double> largest;
  for (size_t g = 0; g < result.gradients.size(); ++g) {
    const double gradient = result.gradients[g];
    if (gradient > 0.5)
      context.Warn("large_deformation",
                   "deformations: the theorem needs gradients of at most 0.5, "
                   "so the slope and the ratios leave out the larger ones");
    if (gradient == 0 || gradient > 0.5) continue;
    const std::span errors(result.errors.row(g), kTargets);
    gradients.push_back(gradient);
    largest.push_back(std::ranges::max(errors));
    result.ratios.resize(kTargets);
    for (size_t t = 0; t < kTargets; ++t)
      result.ratios[t] = std::max(result.ratios[t], errors[t] / gradient);
  }
  result.slope = LogSlope(gradients, largest);
}

}  // namespace

absl::StatusOr<Stability> GnnStability(const GraphModel& model,
                                       const Network& network,
                                       const StabilityOptions& options,
                                       Context& context) {
  if (!model.radial())
    return Invalid(model.name(),
                   ": must be a latent model with a gaussian or ball kernel, "
                   "since only distances can be deformed");
  const size_t count = options.deformations.size();
  RETURN_IF_ERROR(CheckBetween("deformations: their number",
                               static_cast<int64_t>(count), 1, 1000));
  for (const double size : options.deformations)
    RETURN_IF_ERROR(CheckFinite("deformations", size, 0));
  const bool line = model.Integrate(1, true).nodes.positions.columns() == 1;
  const bool smooth = model.options().kernel == Kernel::kGaussian;
  const Quadrature rule = model.Integrate(network.options().structural ? 256
                                          : !smooth                    ? 4096
                                          : line                       ? 1024
                                                                       : 2048,
                                          true);
  const auto space_at = [&](const Nodes& nodes) {
    return Space::Of(model, Join({}, nodes), rule.weights);
  };
  const auto still = space_at(rule.nodes);
  ASSIGN_OR_RETURN(const Network::Result base,
                   network.Run(*still, model.SignalAt(rule.nodes), context));

  Stability result{
      std::vector<double>(count), {count, kTargets}, {count, kTargets}, {}, {}};
  RETURN_IF_ERROR(context.ParallelTry(count, [&](size_t g) -> absl::Status {
    const double size = options.deformations[g];
    const Nodes moved = Displace(rule.nodes, options.displacement, size);
    const auto deformed = space_at(moved);
    result.gradients[g] =
        options.displacement == Displacement::kTranslation ? 0 : size;
    for (size_t t = 0; t < kTargets; ++t) {
      ASSIGN_OR_RETURN(
          const Network::Result bent,
          network.Run(t < 2 ? *deformed : *still,
                      model.SignalAt(t > 0 ? moved : rule.nodes), context));
      double squares = 0;
      double pooled = 0;
      for (size_t c = 0; c < base.output.columns(); ++c) {
        double mean = 0;
        for (size_t i = 0; i < rule.weights.size(); ++i) {
          const double change = bent.output(i, c) - base.output(i, c);
          squares += rule.weights[i] * change * change;
          mean += rule.weights[i] * change;
        }
        pooled += mean * mean;
      }
      result.errors(g, t) = std::sqrt(squares);
      result.pooled_errors(g, t) = std::sqrt(pooled);
    }
    return absl::OkStatus();
  }));
  Summarize(result, context);
  return result;
}

}  // namespace graphinfo
