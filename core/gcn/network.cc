#include "core/gcn/network.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/checks.h"
#include "core/base/columns.h"
#include "core/base/random.h"
#include "core/linalg/products.h"

namespace graphinfo {

absl::StatusOr<Network> Network::Make(const NetworkOptions& options,
                                      const GraphModel& model, uint64_t seed,
                                      const Context& context) {
  RETURN_IF_ERROR(CheckBetween("network.layers", options.layers, 1, 64));
  RETURN_IF_ERROR(CheckBetween("network.width", options.width, 1, 512));
  RETURN_IF_ERROR(CheckBetween("network.order", options.order, 0, 16));
  RETURN_IF_ERROR(CheckBetween("network.outputs", options.outputs, 1, 512));
  RETURN_IF_ERROR(CheckBetween("network.hops", options.hops, 1, 2));
  RETURN_IF_ERROR(
      CheckBetween("network.head_layers", options.head_layers, 0, 64));
  Network network;
  network.options_ = options;
  const size_t count =
      network.LayOut(model.SignalAt(model.Integrate(1, true).nodes).columns());
  network.weights_.assign(options.weights.begin(), options.weights.end());
  if (options.weights.size() == count) return network;
  if (!options.weights.empty())
    return Invalid("network.weights: has ", options.weights.size(),
                   " values, but this network needs ", count);
  network.DrawWeights(seed);
  if (options.structural)
    RETURN_IF_ERROR(network.ScaleToIdentifiers(model, context));
  return network;
}

size_t Network::LayOut(size_t signal_columns) {
  size_t inputs = options_.structural ? 1 : signal_columns;
  size_t count = 0;
  const auto add = [&](int layers, size_t outputs, size_t terms,
                       Activation activation) {
    for (int k = 0; k < layers; ++k) {
      layers_.push_back(
          {std::exchange(inputs, outputs), outputs, terms, count, activation});
      count = layers_.back().bias() + outputs;
    }
  };
  add(options_.layers, options_.width, options_.order + 1, options_.activation);
  if (options_.structural) {
    inputs += signal_columns;
    add(options_.head_layers, options_.width, options_.order + 1,
        options_.activation);
  }
  add(1, options_.outputs, 1, Activation::kIdentity);
  return count;
}

void Network::DrawWeights(uint64_t seed) {
  RandomStream random(seed, "network");
  for (const Layer& layer : layers_) {
    const double spread =
        std::sqrt(2 / static_cast<double>(layer.inputs * layer.terms));
    while (weights_.size() < layer.bias())
      weights_.push_back(spread * random.Normal());
    for (size_t c = 0; c < layer.outputs; ++c)
      weights_.push_back(0.3 * random.Normal());
  }
}

// Identifiers may vary by a hundredth. A first layer that did not bend within
// that range would be linear, and its average would see only degrees.
absl::Status Network::ScaleToIdentifiers(const GraphModel& model,
                                         const Context& context) {
  Quadrature rule = model.Integrate(128, false);
  const auto space = Space::Of(model, std::move(rule.nodes), rule.weights);
  ASSIGN_OR_RETURN(const Matrix<double> values,
                   Identifiers(*space, 0, space->size(), context));
  double mean = 0;
  double square = 0;
  for (size_t cell = 0; cell < values.rows(); ++cell) {
    const double weight =
        rule.weights[cell / space->size()] * rule.weights[cell % space->size()];
    mean += weight * values(cell, 0);
    square += weight * values(cell, 0) * values(cell, 0);
  }
  if (square - mean * mean <= 1e-9 * square) return absl::OkStatus();
  const Layer& first = layers_[0];
  for (size_t c = 0; c < first.outputs; ++c) {
    weights_[c] /= std::sqrt(square - mean * mean);
    weights_[first.bias() + c] -= mean * weights_[c];
  }
  return absl::OkStatus();
}

absl::StatusOr<Matrix<double>> Network::Apply(std::span<const Layer> layers,
                                              Shift shift, size_t points,
                                              Matrix<double> z,
                                              const Context& context) const {
  for (const Layer& layer : layers) {
    Matrix<double> next(z.rows(), layer.outputs);
    for (size_t i = 0; i < z.rows(); ++i)
      std::copy_n(&weights_[layer.bias()], layer.outputs, next.row(i));
    for (size_t m = 0; m < layer.terms; ++m) {
      if (m > 0) {
        Matrix<double> shifted(z.rows(), z.columns());
        RETURN_IF_ERROR(
            shift(z.row(0), z.values().size() / points, shifted.row(0)));
        z = std::move(shifted);
      }
      RETURN_IF_ERROR(Multiply<double>(
          z,
          {&weights_[layer.start + m * layer.inputs * layer.outputs],
           layer.inputs, layer.outputs},
          next.row(0), context, 1));
    }
    Activate(layer.activation, next.values());
    z = std::move(next);
  }
  return z;
}

// One column, with the rows of each point together.
absl::StatusOr<Matrix<double>> Network::Identifiers(
    const Space& space, size_t begin, size_t end,
    const Context& context) const {
  const Matrix<double> columns = space.Columns(begin, end);
  Matrix<double> values(columns.values().size(), 1);
  if (options_.hops == 1) {
    std::ranges::copy(columns.values(), values.row(0));
  } else {
    RETURN_IF_ERROR(
        space.Integrate(columns.row(0), end - begin, values.row(0), context));
  }
  return values;
}

absl::StatusOr<Matrix<double>> Network::PoolIdentifiers(
    const Space& space, Shift shift, const Context& context) const {
  const std::vector<double>& weights = space.weights();
  const size_t width = options_.width;
  const size_t batch = std::max<size_t>(1, 128 / width);
  auto pooled = Matrix<double>::Zeros(space.size(), width);
  for (size_t begin = 0; begin < weights.size(); begin += batch) {
    const size_t count = std::min(batch, weights.size() - begin);
    ASSIGN_OR_RETURN(Matrix<double> z,
                     Identifiers(space, begin, begin + count, context));
    ASSIGN_OR_RETURN(z, Apply(std::span(layers_).first(options_.layers), shift,
                              space.size(), std::move(z), context));
    for (size_t i = 0; i < space.size(); ++i) {
      for (size_t q = 0; q < count; ++q) {
        for (size_t c = 0; c < width; ++c)
          pooled(i, c) += weights[begin + q] * z(i * count + q, c);
      }
    }
  }
  return pooled;
}

absl::StatusOr<Network::Result> Network::Run(const Space& space,
                                             Matrix<double> signal,
                                             const Context& context) const {
  const size_t n = space.size();
  std::vector<double> roots(options_.structural ? 0 : n);
  const auto shift = [&](const double* x, size_t width, double* y) {
    if (options_.structural) return space.Integrate(x, width, y, context);
    Matrix<double> scaled(n, width);
    RETURN_IF_ERROR(ScaleRows(roots, x, width, scaled.row(0), context));
    RETURN_IF_ERROR(space.Integrate(scaled.row(0), width, y, context));
    return ScaleRows(roots, y, width, y, context);
  };
  std::span<const Layer> layers(layers_.data(), layers_.size() - 1);
  if (options_.structural) {
    ASSIGN_OR_RETURN(const Matrix<double> pooled,
                     PoolIdentifiers(space, shift, context));
    ASSIGN_OR_RETURN(signal, Beside({pooled, signal}, context));
    layers = layers.subspan(options_.layers);
  } else {
    RETURN_IF_ERROR(space.Integrate(std::vector<double>(n, 1).data(), 1,
                                    roots.data(), context));
    for (double& root : roots) root = root > 0 ? 1 / std::sqrt(root) : 0;
  }
  Result result;
  ASSIGN_OR_RETURN(result.hidden,
                   Apply(layers, shift, n, std::move(signal), context));
  ASSIGN_OR_RETURN(result.output, Apply({&layers_.back(), 1}, shift, n,
                                        result.hidden.Copy(), context));
  if (!std::ranges::all_of(result.output.values(),
                           [](double v) { return std::abs(v) < 1e150; }))
    return Invalid("network: overflows; use smaller weights or signals");
  return result;
}

}  // namespace graphinfo
