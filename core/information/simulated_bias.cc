#include "core/information/simulated_bias.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace graphinfo {
namespace {

// Given the densities, a point's term varies about as the log of a gamma
// variable of shape 2 or 3 does.
constexpr double kPointVariance = 0.5;
constexpr size_t kSimulatedRows = 24'000;

}  // namespace

absl::StatusOr<SimulatedBias> SimulateBias(
    size_t rows, size_t columns,
    absl::FunctionRef<absl::StatusOr<double>(double share, size_t repeat)>
        error,
    const Context& context) {
  const auto n = static_cast<double>(rows);
  if (columns <= 4 && rows > 2 * kSimulatedRows) {
    constexpr double kShare = 0.125;
    ASSIGN_OR_RETURN(const double pilot, error(kShare, 0));
    const double scaled = pilot * std::sqrt(kShare);
    if (scaled * scaled < 16 * kPointVariance / n)
      return SimulatedBias{scaled, kPointVariance / n};
  }
  std::vector<double> errors(
      std::clamp<size_t>(kSimulatedRows / rows, 1, kMaxRepeats));
  RETURN_IF_ERROR(context.ParallelTry(errors.size(), [&](size_t repeat) {
    ASSIGN_OR_RETURN(errors[repeat], error(1, repeat));
    return absl::OkStatus();
  }));
  const auto repeats = static_cast<double>(errors.size());
  return SimulatedBias{
      std::accumulate(errors.begin(), errors.end(), 0.0) / repeats,
      kPointVariance / (n * repeats)};
}

}  // namespace graphinfo
