#include "core/information/order_gap.h"

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "core/information/ball_entropy.h"
#include "core/information/gaussianize.h"

namespace graphinfo {

absl::StatusOr<OrderGap> OrderGap::Calibrate(size_t n, size_t d, double alpha,
                                             const NeighborOptions& neighbors,
                                             uint64_t seed,
                                             const Context& context) {
  OrderGap gap(alpha, neighbors);
  const size_t repeats = std::clamp<size_t>(24'000 / n, 1, 16);
  double seen = 0;
  for (size_t repeat = 0; repeat < repeats; ++repeat) {
    Matrix<double> sample(n, d);
    RETURN_IF_ERROR(context.ParallelFor(
        n * d, Context::kLightGrain, [&](size_t begin, size_t end) {
          RandomStream random(seed, "order gap", Digest(repeat, begin));
          for (size_t i = begin; i < end; ++i)
            sample.values()[i] = random.Normal();
        }));
    ASSIGN_OR_RETURN(const double value, gap.Of(sample, context));
    seen += value / static_cast<double>(repeats);
  }
  const double truth =
      static_cast<double>(d) / 2 * (std::log(alpha) / (alpha - 1) - 1);
  // A tiny sample shows mostly noise, which must not be magnified.
  const double share = seen / truth;
  if (share > 0.02 && share < 1) gap.factor_ = 1 / share;
  return gap;
}

absl::StatusOr<double> OrderGap::Of(const Points& x,
                                    const Context& context) const {
  // Only an affine map leaves the gap as it is.
  ASSIGN_OR_RETURN(const Mapped white, Whitening(x, context));
  ASSIGN_OR_RETURN(const double gap,
                   KthNeighborGap(white.points, alpha_, neighbors_, context));
  // Entropy falls as its order rises.
  return factor_ * (alpha_ < 1 ? std::max(gap, 0.0) : std::min(gap, 0.0));
}

}  // namespace graphinfo
