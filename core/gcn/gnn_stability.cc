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

// The points that stand for the latent space, and the kernel on them once they
// have moved. A displacement acts on each axis alone, so a grid stays one.
class Rule {
 public:
  Rule(const GraphModel& model, bool structural) : model_(model) {
    const size_t d = model.Integrate(1, true).nodes.positions.columns();
    const bool smooth = model.options().kernel == Kernel::kGaussian;
    const size_t side = d == 2 ? 44 : 16;
    if (const auto& latent = model.options().latent;
        latent && smooth && !structural && (d == 2 || d == 3)) {
      if (auto grid = latent->Grid(side);
          grid && Resolves(grid->points, side)) {
        side_ = side;
        points_.nodes = {std::move(grid->points), std::move(grid->parts)};
        return;
      }
    }
    points_ = model.Integrate(structural ? 256
                              : !smooth  ? 4096
                              : d == 1   ? 1024
                                         : 2048,
                              true);
  }

  const Nodes& nodes() const { return points_.nodes; }
  std::unique_ptr<Space> SpaceAt(const Nodes& moved) const {
    return side_ > 0
               ? Space::OfGrid(moved.positions, side_, model_.options().width)
               : Space::Of(model_, Join({}, moved), points_.weights);
  }

 private:
  // Whether the kernel spans two cells along each axis.
  bool Resolves(const Points& grid, size_t side) const {
    for (size_t j = 0; j < grid.dimensions(); ++j) {
      if (grid(grid.size() - 1, j) - grid(0, j) >
          model_.options().width * static_cast<double>(side) / 2)
        return false;
    }
    return true;
  }

  const GraphModel& model_;
  Quadrature points_;
  size_t side_ = 0;  // Of the grid, if it is one.
};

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
  const Rule rule(model, network.options().structural);
  const auto still = rule.SpaceAt(rule.nodes());
  const std::vector<double>& weights = still->weights();
  ASSIGN_OR_RETURN(const Network::Result base,
                   network.Run(*still, model.SignalAt(rule.nodes()), context));

  Stability result{
      std::vector<double>(count), {count, kTargets}, {count, kTargets}, {}, {}};
  RETURN_IF_ERROR(context.ParallelTry(count, [&](size_t g) -> absl::Status {
    const double size = options.deformations[g];
    const Nodes moved = Displace(rule.nodes(), options.displacement, size);
    const auto deformed = rule.SpaceAt(moved);
    result.gradients[g] =
        options.displacement == Displacement::kTranslation ? 0 : size;
    for (size_t t = 0; t < kTargets; ++t) {
      ASSIGN_OR_RETURN(
          const Network::Result bent,
          network.Run(t < 2 ? *deformed : *still,
                      model.SignalAt(t > 0 ? moved : rule.nodes()), context));
      double squares = 0;
      double pooled = 0;
      for (size_t c = 0; c < base.output.columns(); ++c) {
        double mean = 0;
        for (size_t i = 0; i < weights.size(); ++i) {
          const double change = bent.output(i, c) - base.output(i, c);
          squares += weights[i] * change * change;
          mean += weights[i] * change;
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
