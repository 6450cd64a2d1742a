#pragma once

#include <cstdint>
#include <optional>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

struct Interval {
  double lower;
  double upper;
};

// The variance of a statistic of x, from its differences between disjoint
// random subsamples: halves, or less of a large table. The bootstrap will not
// do, since a resampled row is its own nearest neighbour.
//
// Nothing if the statistic fails or is infinite on a subsample.
absl::StatusOr<std::optional<double>> SamplingVariance(
    const Points& x,
    absl::FunctionRef<absl::StatusOr<double>(const Points&)> statistic,
    uint64_t seed, const Context& context);

// The 95% interval for such a variance.
Interval IntervalAround(double value, double variance);

}  // namespace graphinfo
