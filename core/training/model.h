#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/training/features.h"
#include "core/training/fit.h"
#include "core/training/stack.h"
#include "core/training/targets.h"

namespace graphinfo {

enum class Task { kNodes, kGraphs, kLinks };

enum class Pooling {
  kSum,
  kMean,
  // After each layer, the greater of each pair of nodes that Graclus matches;
  // then the sum.
  kCoarsen,
};

// All that predicting needs.
struct Model {
  Task task = Task::kNodes;
  StackOptions network = {};
  Outputs outputs = {};
  int dimensions = 16;  // Of a link model's embedding.
  int radius = 2;       // Of a graph model's colours.
  Pooling pooling = Pooling::kSum;
  // The factor of a sum over nodes, or of the two-hop counts.
  double gain = 1;
  uint64_t seed = 0;
  FeatureScaling scaling = {};
  // Of colours; or of nodes, where those have no features.
  Vocabulary vocabulary = {};
  std::vector<float> weights = {};
  int opposed_dimensions =
      0;  // The last of them, whose products count against.
  // A graph model reads the logarithm of each node's mean edge weight, less the
  // shift and times the scale, unless that is 0.
  double strength_shift = 0;
  double strength_scale = 0;
};

struct Trained {
  Model model;
  Fitted history;
  // From Outputs::Read, for every item.
  Matrix<float> read = {};
  std::optional<Scores> validation = {};
  std::optional<Scores> test = {};
};

// Sets the last two.
void ScoreHeldOut(const Targets& targets, Trained& trained);

// That a pass with a stored model was whole, and gave numbers.
absl::Status CheckPass(const Parameters& parameters,
                       std::span<const float> values, const Context& context);

std::vector<uint32_t> FirstRows(size_t count);

}  // namespace graphinfo
