#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/gcn/activation.h"
#include "core/gcn/space.h"

namespace graphinfo {

struct NetworkOptions {
  bool structural = false;
  int layers = 2;
  int width = 16;
  int order = 1;  // Of each layer's polynomial.
  int outputs = 1;
  Activation activation = Activation::kRelu;
  // Of a structural network.
  int hops = 2;
  int head_layers = 1;
  // For each layer B_0 to B_order, each inputs by width, and then b; last those
  // of the linear output layer. Random if empty.
  std::span<const double> weights = {};
};

// Layers Z <- activation(sum over m of S^m Z B_m + b), then a linear one
// (Keriven, Bietti and Vaiter 2020, 2021).
//
// A spectral network takes the signal, with S = D^-1/2 W D^-1/2. A structural
// one has S = W. Its layers run on each column of W^hops, their outputs are
// averaged, and the head layers take that and the signal.
class Network {
 public:
  // The model sets the number of inputs, and the scale of random weights.
  static absl::StatusOr<Network> Make(const NetworkOptions& options,
                                      const GraphModel& model, uint64_t seed,
                                      const Context& context);

  const NetworkOptions& options() const { return options_; }
  const std::vector<double>& weights() const { return weights_; }

  struct Result {
    Matrix<double> hidden;  // The input of the linear layer.
    Matrix<double> output;
  };
  absl::StatusOr<Result> Run(const Space& space, Matrix<double> signal,
                             const Context& context) const;

 private:
  struct Layer {
    size_t inputs;
    size_t outputs;
    size_t terms;
    size_t start;  // In the weights.
    Activation activation;

    size_t bias() const { return start + terms * inputs * outputs; }
  };
  using Shift =
      absl::FunctionRef<absl::Status(const double* x, size_t width, double* y)>;

  // Returns the number of weights.
  size_t LayOut(size_t signal_columns);
  void DrawWeights(uint64_t seed);
  absl::Status ScaleToIdentifiers(const GraphModel& model,
                                  const Context& context);
  // z may hold several inputs for each of the `points`, in consecutive rows.
  absl::StatusOr<Matrix<double>> Apply(std::span<const Layer> layers,
                                       Shift shift, size_t points,
                                       Matrix<double> z,
                                       const Context& context) const;
  absl::StatusOr<Matrix<double>> Identifiers(const Space& space, size_t begin,
                                             size_t end,
                                             const Context& context) const;
  absl::StatusOr<Matrix<double>> PoolIdentifiers(const Space& space,
                                                 Shift shift,
                                                 const Context& context) const;

  NetworkOptions options_;
  std::vector<Layer> layers_;
  std::vector<double> weights_;
};

}  // namespace graphinfo
