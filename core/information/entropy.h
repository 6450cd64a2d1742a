#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/sampling_error.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {

// With I the integral of f^alpha: log(I) / (1 - alpha) for Renyi and
// (I - 1) / (1 - alpha) for Tsallis. Both are Shannon's at alpha = 1.
enum class EntropyKind { kShannon, kRenyi, kTsallis };

enum class EntropyEstimator {
  // Undoes rounding and counts copied rows once. Then Shannon entropy is
  // calibrated on a fitted model (reference.h); other orders add order_gap.h.
  kAuto,
  // The textbook estimators of ball_entropy.h, on the data as given.
  kKnn,
  kKnnGraph,
  kMst,
};

struct EntropyOptions {
  EntropyKind kind = EntropyKind::kShannon;
  // The order of a Renyi or Tsallis entropy.
  double alpha = 0.5;
  EntropyEstimator estimator = EntropyEstimator::kAuto;
  NeighborOptions neighbors = {};
  bool interval = true;
  uint64_t seed = 0;
};

struct EntropyEstimate {
  double value = 0;
  std::optional<Interval> interval = {};  // 95%, for sampling error alone.
  // What kAuto did; see Reference.
  std::string reference = {};
  std::optional<double> bias_correction = {};
  std::optional<double> misfit = {};
};

// Differential entropy in nats. Data without a density (a constant column, an
// exact linear relation, an atom) has a Renyi entropy of -infinity; a warning
// says why.
absl::StatusOr<EntropyEstimate> Entropy(const Points& x,
                                        const EntropyOptions& options,
                                        Context& context);

// The Shannon entropy of x that is left once `given` is known.
absl::StatusOr<EntropyEstimate> ConditionalEntropy(
    const Points& x, const Points& given, const EntropyOptions& options,
    Context& context);

}  // namespace graphinfo
