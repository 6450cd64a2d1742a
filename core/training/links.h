#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/training/model.h"

// Graph autoencoders (Kipf and Welling): the chance of a link is the sigmoid of
// the product of its ends' embeddings. That is where links are as common as
// their absence, so it ranks pairs, and is no probability in a sparse graph.
// A product can only link nodes that are alike, so where edges join two sides
// half of its terms are subtracted.

namespace graphinfo {

using Link = std::array<uint32_t, 2>;

struct LinkOptions {
  StackOptions network = {
      .architecture = Architecture::kVgae, .hidden = 32, .dropout = 0.2};
  int dimensions = 16;
  // Of the edges. Each is held out with a pair that has none.
  double validation_share = 0.05;
  double test_share = 0.1;
  FitOptions fit = {.weight_decay = 0};
};

struct LinkScores {
  double auc = 0;
  double average_precision = 0;
};

struct TrainedLinks {
  Model model;
  Fitted history;
  Matrix<float> embedding = {};  // From the training edges alone.
  std::optional<LinkScores> validation = {};
  std::optional<LinkScores> test = {};
  std::vector<Link> test_pairs = {};  // The edges, and then as many others.
};

absl::StatusOr<TrainedLinks> TrainOnLinks(const Graph& graph,
                                          const FeatureTable& features,
                                          const LinkOptions& options,
                                          Context& context);

absl::StatusOr<Matrix<float>> EmbedNodes(const Model& model, const Graph& graph,
                                         const FeatureTable& features,
                                         Context& context);

double LinkChance(const Model& model, const Matrix<float>& embedding,
                  Link link);

// The best pairs that have no edge, best first. A bipartite graph stays so.
// Takes time n^2.
absl::StatusOr<std::vector<Link>> MissingLinks(const Model& model,
                                               const Graph& graph,
                                               const Matrix<float>& embedding,
                                               int count,
                                               const Context& context);

// The mean loss of the pairs of `edges` and `others`, each set counting for
// half. Gives z its gradient, and overwrites the values of both.
double TeachLinks(const Model& model, SparseMatrix<float>& edges,
                  SparseMatrix<float>& others, Tensor& z,
                  const Context& context);

}  // namespace graphinfo
