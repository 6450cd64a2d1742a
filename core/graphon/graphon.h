#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/graphon/block_search.h"
#include "core/graphon/surface.h"

namespace graphinfo {

enum class GraphonEstimator {
  kBayes,          // The average over block models (Latouche and Robin).
  kThresholding,   // Of the singular values (Chatterjee).
  kSortSmooth,     // Chan and Airoldi. Needs degrees that tell the nodes apart.
  kHistogram,      // Olhede and Wolfe.
  kLeastSquares,   // Gao, Lu and Zhou.
  kNeighborhoods,  // Zhang, Levina and Zhu.
};

struct GraphonOptions {
  static constexpr size_t kMostForPairs = 10'000;

  GraphonEstimator estimator = GraphonEstimator::kBayes;
  int resolution = 100;
  bool edge_probabilities = false;
  BlockOptions blocks = {};  // For kBayes and kLeastSquares.
  // For kThresholding. If not set, 2.01 sqrt(n rho (1 - rho)) at density rho.
  std::optional<double> threshold = {};
  bool smooth = false;
  // For kSortSmooth and kHistogram: the nodes in a bin.
  std::optional<int> bandwidth = {};
};

struct GraphonEstimate {
  Surface surface;
  // The nodes in their order along the axes.
  std::vector<uint32_t> order = {};
  Matrix<double> edge_probabilities = {};
  // What was chosen, where the estimator has it.
  std::optional<int> blocks = {};
  std::optional<int> rank = {};
  std::optional<int> bandwidth = {};
  std::optional<double> threshold = {};
  std::vector<double> bounds = {};
};

// The graph has no weights or loops. Only kBayes takes a directed one.
absl::StatusOr<GraphonEstimate> EstimateGraphon(const Graph& graph,
                                                const GraphonOptions& options,
                                                Context& context);

// The posterior means of the probabilities or rates.
Matrix<double> BlockMeans(const BlockData& data, const BlockCounts& counts);

}  // namespace graphinfo
