#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/gcn/network.h"

namespace graphinfo {

struct LimitOptions {
  // Ascending. If empty, DefaultSizes().
  std::vector<int> sizes = {};
  int graphs = 8;  // Of each size.
  uint64_t seed = 0;

  static std::vector<int> DefaultSizes(bool structural) {
    return structural ? std::vector{75, 150, 300, 600}
                      : std::vector{250, 500, 1000, 2000, 4000};
  }
};

struct Convergence {
  // For each size. Errors are root mean squares, over nodes and graphs.
  std::vector<double> errors;
  std::vector<double> pooled_errors;
  std::vector<double> mean_degrees;
  // The balanced accuracy with which a linear readout of the last hidden layer
  // finds the blocks of graphs that it was not fitted on. Empty without blocks.
  std::vector<double> block_accuracy;

  // Of log error against log n.
  std::optional<double> slope;
  std::optional<double> slope_margin;  // Half of a 95% interval.
  std::optional<double> pooled_slope;
  // That of (alpha n)^-1/2, where the theorem's conditions hold.
  std::optional<double> predicted_slope;

  std::vector<double> pooled_limit;
  double quadrature_error = 0;
  // The first nodes of one graph of the last size, and the network there.
  Nodes nodes;
  Matrix<double> output;
  Matrix<double> limit;
};

// How far a network on graphs of a model is from the same network on the model.
absl::StatusOr<Convergence> GnnLimit(const GraphModel& model,
                                     const Network& network,
                                     const LimitOptions& options,
                                     Context& context);

}  // namespace graphinfo
