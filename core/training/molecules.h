#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/training/model.h"

// Small graphs whose nodes and edges have kinds, as a graph classifier sees
// them.

namespace graphinfo {

struct LabelledGraph {
  Graph graph;
  std::vector<double> node_keys = {};  // From KeyOf; if empty, by degree.
  // The same graph, with the key of each edge's kind, plus 1, as its weight.
  std::optional<Graph> edge_keys = {};
};

struct Molecule {
  static absl::StatusOr<Molecule> Of(const LabelledGraph& given,
                                     const Model& model,
                                     const Context& context);

  size_t size() const { return shifts[0].rows(); }

  // Weisfeiler-Lehman colours: for each node, its own at each radius from 0.
  Matrix<double> colours;
  // The same for graphs that are the same but for the order of their nodes.
  uint64_t digest = 0;
  // If the model coarsens, one for each layer, with the pairs that it merges.
  std::vector<SparseMatrix<float>> shifts = {};
  std::vector<std::vector<uint32_t>> merges = {};
  // The logarithm of each node's mean edge weight; NaN if it has no edge.
  std::vector<double> strengths = {};
  // A row for each node, with its known colours. An unseen colour is left out,
  // so its node is known by those of smaller radius. Any strength comes last.
  SparseMatrix<float> words = {};
};

// Molecules side by side, as one graph.
struct Batch {
  Batch(std::span<const Molecule> all, const Features& features,
        std::span<const uint32_t> items, const Model& model);

  Tensor* Run(const Model& model, Tape& tape, Parameters& parameters) const;

  SparseMatrix<float> words;
  std::vector<SparseMatrix<float>> shifts;
  std::vector<std::vector<uint32_t>> merges;
  SparseMatrix<float> pool;
  Features extras;
};

}  // namespace graphinfo
