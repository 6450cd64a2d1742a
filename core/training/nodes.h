#pragma once

#include <cstddef>
#include <optional>

#include "core/training/model.h"

namespace graphinfo {

// The published settings of each architecture, where the data is like theirs.
struct NodeDefaults {
  NodeDefaults(Architecture architecture, const Outputs& outputs,
               size_t features);

  StackOptions network;
  FitOptions fit;
};

struct NodeOutput {
  Matrix<float> read;
  // Of an AGNN's last layer: how much each node, a row, takes of each other.
  std::optional<SparseMatrix<float>> attention = {};
};

struct TrainedNodes : Trained {
  std::optional<SparseMatrix<float>> attention = {};
};

// Settles the roles of `targets`.
absl::StatusOr<TrainedNodes> TrainOnNodes(
    const Graph& graph, const FeatureTable& features, Targets& targets,
    const StackOptions& options, const FitOptions& fit, Context& context);

absl::StatusOr<NodeOutput> PredictNodes(const Model& model, const Graph& graph,
                                        const FeatureTable& features,
                                        Context& context);

}  // namespace graphinfo
