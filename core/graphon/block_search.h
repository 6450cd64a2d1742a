#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/graphon/block_fit.h"

namespace graphinfo {

struct BlockOptions {
  static constexpr int kFirstTried = 12;
  static constexpr int kMostUnasked = 100;
  static constexpr int kMost = 256;

  // If not set, kFirstTried, and more while the best is among the last two.
  std::optional<int> max_blocks = {};
  // The fit to refine and return, in place of the best.
  std::optional<int> num_blocks = {};
  uint64_t seed = 0;
};

struct BlockFits {
  std::vector<double> Bounds() const;
  // The posterior probability of each.
  std::vector<double> Weights() const;

  // The best found for each number of blocks, from 1. Those without weight are
  // frozen, and on a large graph are rough.
  std::vector<BlockFit> fits;
  size_t chosen = 0;
};

// From spectral starts, and then splits and merges until none gains.
absl::StatusOr<BlockFits> FitBlockModels(const BlockData& data,
                                         const BlockOptions& options,
                                         Context& context);

}  // namespace graphinfo
