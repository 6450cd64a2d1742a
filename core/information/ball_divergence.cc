#include "core/information/ball_divergence.h"

#include <cmath>

#include "core/base/power_mean.h"
#include "core/base/special.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {

absl::StatusOr<double> NeighborDivergence(const Points& x, const Points& y,
                                          double alpha, int least_k, int k,
                                          const Context& context) {
  absl::StatusOr<Neighbors> own;
  absl::StatusOr<Neighbors> other;
  Context::Fork([&] { own = NearestNeighbors(x, {k}, context); },
                [&] { other = NearestNeighbors(y, x, {k}, context); });
  RETURN_IF_ERROR(own.status());
  RETURN_IF_ERROR(other.status());
  const double s = 1 - alpha;
  const auto d = static_cast<double>(x.dimensions());
  double sum = 0;
  for (int j = least_k; j <= k; ++j) {
    const auto log_ratio = [&](size_t i) {
      return d *
             std::log(own->distances(i, j - 1) / other->distances(i, j - 1));
    };
    ASSIGN_OR_RETURN(const double mean,
                     LogPowerMean(x.size(), s, log_ratio, context));
    sum += LogGammaSlope(j, s) - LogGammaSlope(j, -s) - mean;
  }
  return sum / (k - least_k + 1) + std::log(y.size()) - std::log(x.size() - 1);
}

}  // namespace graphinfo
