#pragma once

#include <span>

#include "core/training/molecules.h"

namespace graphinfo {

struct GraphClassifierOptions {
  StackOptions network = {.hidden = 48};
  int radius = 2;
  Pooling pooling = Pooling::kSum;
  int batch_size = 64;
  FitOptions fit = {
      .epochs = 200, .patience = 20, .learning_rate = 3e-3, .weight_decay = 0};
};

// Settles the roles of `targets`. The colours and the scale of the features
// come from the training graphs alone.
absl::StatusOr<Trained> TrainOnGraphs(std::span<const LabelledGraph> graphs,
                                      const FeatureTable& table,
                                      Targets& targets,
                                      const GraphClassifierOptions& options,
                                      Context& context);

absl::StatusOr<Matrix<float>> PredictGraphs(
    const Model& model, std::span<const LabelledGraph> graphs,
    const FeatureTable& table, Context& context);

}  // namespace graphinfo
