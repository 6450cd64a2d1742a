#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/gcn/depth_advice.h"
#include "core/gcn/mixing.h"
#include "core/gcn/probe.h"

namespace graphinfo {

struct DepthOptions {
  // Without features, there are this many random ones.
  static constexpr size_t kRandomFeatures = 16;

  std::vector<int> depths = {0, 1, 2,  3,  4,  5,
                             6, 8, 12, 16, 24, 32};  // Ascending.
  Architecture architecture = Architecture::kGcn;
  // Add a loop to each node that has none, as a GCN does.
  bool self_loops = true;
  // Divide each row of the features by the sum of its sizes.
  bool normalize_rows = false;
  // The distance in total variation that counts as mixed.
  double tolerance = 0.25;
  uint64_t seed = 0;
};

// Of H = S^k X, for S = D^-1/2 A D^-1/2.
struct Smoothness {
  // |H - H_limit| / |X - H_limit|
  double distance_to_stationarity = 0;
  // In L1, between a walk from the uniform start and its long run.
  double walk_distance = 0;
  // tr(H' (I - S) H) / |H|^2
  double dirichlet_quotient = 0;
  // Mean cosine distances, over the edges and over all pairs. Rows of zeros are
  // left out.
  double mad = 0;
  double mad_all_pairs = 0;
  // Of the probe.
  std::optional<double> validation_accuracy = {};
  std::optional<double> test_accuracy = {};
};

struct DepthReport {
  size_t components = 0;
  size_t largest_component = 0;
  size_t isolated_nodes = 0;
  size_t bipartite_components = 0;  // Before loops are added.
  Mixing mixing;
  std::vector<Smoothness> by_depth;
  Advice advice;
};

// Memory is linear in the edges and the features. With labels but no features,
// the labels of half the training nodes are the features.
absl::StatusOr<DepthReport> DepthProfile(const Graph& given,
                                         const std::optional<Points>& features,
                                         std::optional<NodeLabels> labels,
                                         const DepthOptions& options,
                                         Context& context);

}  // namespace graphinfo
