#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/base/context.h"
#include "core/base/status.h"

namespace graphinfo {

struct Interval {
  double lower;
  double upper;
};

// The variance of a statistic of n rows in d dimensions, from its differences
// between disjoint random subsamples: halves, or less of a large table. The
// bootstrap will not do, since a resampled row is its own nearest neighbour.
//
// Nothing if the statistic fails or is not finite on a subsample.
absl::StatusOr<std::optional<double>> SamplingVariance(
    size_t n, size_t d,
    absl::FunctionRef<absl::StatusOr<double>(std::span<const uint32_t> rows)>
        statistic,
    uint64_t seed, const Context& context);

// The 95% interval for such a variance; without one, a warning.
std::optional<Interval> IntervalAround(double value,
                                       std::optional<double> variance,
                                       Context& context);

}  // namespace graphinfo
