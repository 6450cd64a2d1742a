#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/graphon/block_search.h"

// Estimators that put each node of an undirected graph wholly in one block.

namespace graphinfo {

struct HardBlocks {
  // A cell without pairs has the density of the whole graph.
  HardBlocks(const BlockData& data, Assignments own, size_t blocks);

  Assignments assignments;
  std::vector<double> sizes;
  Matrix<double> densities;
  double squared_error = 0;
  double log_likelihood = 0;
};

// Runs of `bandwidth` nodes, with the rest in the last.
HardBlocks Bins(const BlockData& data, std::span<const uint32_t> order,
                size_t bandwidth);

// Olhede and Wolfe's rule, from the slope of the middle degrees.
int HistogramBandwidth(const Graph& graph);

// Swaps nodes between blocks while that raises the likelihood.
absl::Status SwapToLikelihood(const BlockData& data, HardBlocks& blocks,
                              const Context& context);

// From spectral starts, with the number of blocks chosen by their evidence.
absl::StatusOr<HardBlocks> LeastSquaresBlocks(const BlockData& data,
                                              const BlockOptions& options,
                                              const Context& context);

}  // namespace graphinfo
