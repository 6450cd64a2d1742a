#pragma once

#include <cstdint>
#include <vector>

#include "core/comparison/cut_norm.h"
#include "core/models/graph_model.h"

namespace graphinfo {

// A symmetric function on the unit square that is constant on rectangles.
struct StepFunction {
  static constexpr size_t kMostNodes = 4'000;

  static absl::StatusOr<StepFunction> Of(const Graph& graph);
  // Exact for blocks, and otherwise on 256 points.
  static StepFunction Of(const GraphModel& model, double alpha);

  std::vector<double> widths;
  Matrix<double> values;
  const Graph* graph = nullptr;  // If it is of one, which must outlive this.
};

struct CutDistance {
  // The cut norm at the best alignment found. Where neither that search nor the
  // norm is exact, it bounds nothing.
  double value = 0;
  Bracket bracket;
};

// The least cut norm of the difference: over relabellings for two graphs of one
// size, which are all tried up to 9 nodes, and otherwise over all overlays.
absl::StatusOr<CutDistance> CutDistanceBetween(const StepFunction& first,
                                               const StepFunction& second,
                                               uint64_t seed,
                                               const Context& context);

}  // namespace graphinfo
