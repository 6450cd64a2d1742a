#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/base/context.h"
#include "core/base/status.h"

namespace graphinfo {

struct Interval {
  Interval Within(double lowest, double highest) const;

  double lower;
  double upper;
};

struct Subsampling {
  size_t rows;
  size_t columns;
  uint64_t seed;
  // Above 0 for a time series whose rows persist this long. Subsamples are
  // then unbroken stretches.
  size_t window = 0;
  // The rows of the smallest group that each subsample needs its share of.
  size_t rarest = rows;
};

struct Subsampled {
  double variance;  // Of the statistic on all the rows.
  double mean;      // On the subsamples.
  double share;     // Of the rows, in each.
};

using RowStatistic =
    absl::FunctionRef<absl::StatusOr<double>(std::span<const uint32_t> rows)>;

// Finds a variance from the statistic's differences between disjoint random
// subsamples: halves, or less of a large table. The bootstrap will not do,
// since a resampled row is its own nearest neighbour.
//
// Nothing if the statistic fails or is not finite on a subsample.
absl::StatusOr<std::optional<Subsampled>> Subsample(const Subsampling& plan,
                                                    RowStatistic statistic,
                                                    const Context& context);

// The 95% interval for such a variance; without one, a warning. `value`
// must be within `range`.
std::optional<Interval> IntervalAround(double value,
                                       const std::optional<Subsampled>& spread,
                                       Context& context,
                                       Interval range = {-HUGE_VAL, HUGE_VAL});

}  // namespace graphinfo
