#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/sampling_error.h"

namespace graphinfo {

struct RenyiDivergenceOptions {
  // The order; 1 gives Kullback and Leibler's divergence.
  double alpha = 0.5;
  // Whether to undo rounding, count copies once and calibrate on a
  // PairReference. If not, ball_divergence.h on the data as given.
  bool calibrate = true;
  int k = 5;
  bool interval = true;
  uint64_t seed = 0;
};

struct RenyiDivergenceEstimate {
  double value = 0;
  double raw_value = 0;  // May be negative.
  std::optional<Interval> interval = {};
  // The neighbours' estimate less its mean on the interval's subsamples.
  std::optional<double> drift = {};
  std::optional<double> bias_correction = {};
  std::string reference = {};
};

// Of the law f of x from the law g of y, in nats: log(integral of
// f^alpha g^(1 - alpha)) / (alpha - 1). Infinite, with a warning, where x lies
// on a set that y avoids.
absl::StatusOr<RenyiDivergenceEstimate> RenyiDivergence(
    const Points& x, const Points& y, const RenyiDivergenceOptions& options,
    Context& context);

}  // namespace graphinfo
