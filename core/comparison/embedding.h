#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/matrix.h"
#include "core/graph/graph.h"

namespace graphinfo {

// With (l, f) an eigenpair of the normalised Laplacian, d a node's degree and
// vol the sum of the degrees of its component, a coordinate is:
enum class EmbeddingKind {
  kCommuteTime,        // f sqrt(vol / (l d))
  kLaplacianEigenmap,  // f / sqrt(d)
  kDiffusionMap,       // f |1 - l|^time sqrt(vol / d)
  kHeatKernel,         // f exp(-time l / 2)
  kIsomap,             // From the lengths of shortest paths instead.
};

struct EmbedOptions {
  static constexpr size_t kUsualDimensions = 4;
  static constexpr size_t kMostAdded = 8;

  EmbeddingKind kind = EmbeddingKind::kCommuteTime;
  // If not set, kUsualDimensions or all there are; and up to kMostAdded more,
  // so as not to cut through a repeated eigenvalue.
  std::optional<int> dimensions = {};
  double time = 1;
  uint64_t seed = 0;
};

// The eigenvalues 0 are left out, so every component is centred on the origin,
// and a node without edges lies there.
struct GraphEmbedding {
  // Whether the last axis is one of several that would do as well.
  bool arbitrary() const { return gap && *gap <= 1e-6 * eigenvalues.back(); }

  Matrix<double> coordinates;
  std::vector<double> eigenvalues;
  // From the last eigenvalue to the next, if there is one.
  std::optional<double> gap = {};
};

// The nodes less the components.
size_t MostDimensions(const Graph& graph);

absl::StatusOr<GraphEmbedding> EmbedGraph(const Graph& graph,
                                          const EmbedOptions& options,
                                          const Context& context);

// Says where the embedding is not what the reader may take it for.
void WarnOfEmbedding(const Graph& graph, bool arbitrary, Context& context);

}  // namespace graphinfo
