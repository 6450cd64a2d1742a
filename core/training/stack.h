#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/gcn/architecture.h"
#include "core/graph/graph.h"
#include "core/training/parameters.h"
#include "core/training/tape.h"

namespace graphinfo {

enum class Links {
  kNone,
  kResidual,  // A hidden layer adds its output, over `layers`, to its input.
  kDense,     // A layer reads all the hidden layers before it.
};

struct StackOptions {
  absl::Status Check() const;
  // Whether the first layer is one hop of the features, the same in each pass.
  bool HasFixedFirstHop() const;

  Architecture architecture = Architecture::kGcn;
  int layers = 2;
  int hidden = 16;
  int order = 2;  // The degree of a polynomial filter.
  Links links = Links::kNone;
  // Each way of the edges then has weights of its own.
  bool directed = false;
  // The chances of dropping a feature, a hidden unit, a filter's weight, and an
  // edge from one hop.
  double input_dropout = 0;
  double dropout = 0;
  double weight_dropout = 0;
  double hop_dropout = 0;
};

// Without loops, and with a mean weight of 1.
absl::StatusOr<SparseMatrix<float>> AdjacencyOf(const Graph& graph,
                                                const Context& context);

// What the architecture propagates by.
SparseMatrix<float> ShiftOf(const SparseMatrix<float>& adjacency,
                            Architecture architecture);

// That of the edges, and for a directed network also that of their reverses.
std::vector<SparseMatrix<float>> WaysOf(const SparseMatrix<float>& adjacency,
                                        const StackOptions& options);

// Compositions of the tape's layers, for one pass.
class Stack {
 public:
  using Ways = std::span<const SparseMatrix<float>>;

  Stack(const StackOptions& options, Tape& tape, Parameters& parameters)
      : options_(options), tape_(tape), parameters_(parameters) {}

  // From the inputs, side by side, to `outputs` columns for each node.
  Tensor* Run(Ways ways, std::vector<Input> inputs, size_t outputs);

  // Weights and a bias.
  Tensor* Affine(std::span<const Input> inputs, size_t width, bool relu);
  // The architecture's filter and a bias.
  Tensor* Convolve(Ways ways, std::span<const Input> inputs, size_t width,
                   bool relu);
  Input Dropped(Tensor* hidden) {
    return tape_.Drop(Input{hidden}, static_cast<float>(options_.dropout));
  }

 private:
  Tensor* Project(std::span<const Input> inputs, size_t width,
                  Tensor* onto = nullptr);
  Tensor* Hop(Ways ways, size_t way, Tensor* x, float scale, Tensor* onto);
  Tensor* Polynomial(Ways ways, size_t way, std::span<const Input> inputs,
                     size_t width, Tensor* onto);
  Tensor* Linear(Ways ways, std::span<const Input> inputs, size_t outputs);
  // Each returns what the last layer reads.
  std::vector<Input> Convolutions(Ways ways, std::vector<Input> inputs);
  std::vector<Input> Attentions(Ways ways, std::span<const Input> inputs);
  void Link(Tensor*& hidden, Tensor* before, std::vector<Input>& inputs);

  const StackOptions& options_;
  Tape& tape_;
  Parameters& parameters_;
};

}  // namespace graphinfo
