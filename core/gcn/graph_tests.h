#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

// Tests that tell two kinds of graph apart by their binned profiles, one a row.
// Accuracy gives the kinds equal weight.

namespace graphinfo {

using Kinds = std::array<Matrix<float>, 2>;

struct Accuracy {
  double value = 0;
  // As many independent trials would have the same variance.
  double trials = 0;

  // Wilson's interval, of z standard errors.
  std::array<double, 2> Interval(double z) const;
};

std::vector<float> MeanProfile(const Matrix<float>& profiles);

// Theorem 3's test: the kind whose limit is nearer in L1. A tie counts half.
Accuracy PlugInAccuracy(const Kinds& profiles,
                        const std::array<std::vector<float>, 2>& limits);
// The same, with the mean of the other graphs in place of each limit.
Accuracy NearestMeanAccuracy(const Kinds& profiles);

// Of a linear classifier on the profile's levels and histogram, by
// cross-validation.
absl::StatusOr<Accuracy> TrainedAccuracy(const Kinds& profiles,
                                         const Context& context);

}  // namespace graphinfo
