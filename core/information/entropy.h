#pragma once

#include <cstdint>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {

// With I the integral of f^alpha: log(I) / (1 - alpha) for Renyi and
// (I - 1) / (1 - alpha) for Tsallis. Both are Shannon's at alpha = 1.
enum class EntropyKind { kShannon, kRenyi, kTsallis };

enum class EntropyEstimator {
  // The k-th neighbour estimate, after undoing rounding, counting copied rows
  // once, and whitening.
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
  uint64_t seed = 0;
};

// Differential entropy in nats. Data without a density (a constant column, an
// exact linear relation) has a Renyi entropy of -infinity; a warning says why.
absl::StatusOr<double> Entropy(const Points& x, const EntropyOptions& options,
                               Context& context);

}  // namespace graphinfo
