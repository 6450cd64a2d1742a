#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/base/context.h"
#include "core/base/status.h"
#include "core/information/paired_sample.h"

namespace graphinfo {

// Mutual information as a fitted model sees it. Neighbours miss dependence
// that is sharp or spread over many columns; a model misses what it has no
// shape for. Both err low, so the model counts only where it sees more.
struct ModelInformation {
  double value;
  double noise;  // About the spread of its difference from the neighbours'.
  std::string reference;
  // Varies from one subsample of `rows` rows to another as `value` would.
  std::function<absl::StatusOr<double>(std::span<const uint32_t>)> statistic;
  size_t rows;
  double added_variance = 0;
};

// Between measurements: a Gaussian copula, a sum of calibrated entropies, or
// neighbours in a sharper view. Against classes: their entropy less the
// held-out log loss of a classifier. Reads every `stride`-th row. Nothing
// unless the result is above `to_beat`. With `given`, it reads `residuals`,
// which are the sample's Scores().
absl::StatusOr<std::optional<ModelInformation>> FitInformation(
    const PairedSample& sample, const Points& residuals, size_t stride,
    double to_beat, int k, uint64_t seed, const Context& context);

}  // namespace graphinfo
