#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/paths/fast_marching.h"
#include "core/paths/path.h"

namespace graphinfo {

enum class Domain { kBox, kSimplex };

// Values at the nodes of a grid, in row-major order.
struct GridValues {
  std::span<const double> values;
  std::vector<int32_t> shape;
};

struct EikonalInput {
  // Exactly one of these three.
  std::optional<GridValues> speed = {};
  std::optional<GridValues> density = {};
  std::optional<Points> samples = {};
  // Not 0 in obstacles.
  std::optional<GridValues> mask = {};
  Points sources;
  std::optional<Points> targets = {};
};

struct EikonalOptions {
  Domain domain = Domain::kBox;
  // A density f in d dimensions gives the speed f^((gamma - 1) / d).
  double gamma = 2;
  // If empty: 1 and 0 for a grid that is given, and the box of samples.
  std::vector<double> spacing = {};
  std::vector<double> origin = {};
  // For samples only.
  std::vector<int32_t> shape = {};
  std::vector<double> bandwidth = {};
  MarchOptions march = {};
  // A front for each source, in place of the first of them all.
  bool independent = false;
  // If not set, up to kMaxPaths.
  std::optional<bool> trace = {};
  // What memory allows.
  double max_cells = kMaxGridCells;
  // Set by Eikonal() where `shape` is its own choice, and may be refined.
  bool chosen_shape = false;
};

struct EikonalSolution {
  Grid grid;  // On the simplex, its lattice.
  size_t fronts = 1;
  // One row for each front.
  Matrix<double> time = {};
  Matrix<double> target_times = {};
  // Where several sources share a front; -1 where the time is infinite.
  Buffer<int32_t> nearest_source = {};
  std::vector<Path> paths = {};
  // Open cells that a front did not reach, summed over the fronts.
  size_t unreached = 0;
  // From samples.
  Buffer<double> density = {};
  std::vector<double> bandwidth = {};
};

// The nodes along each axis that are tried first for samples.
int32_t DefaultNodes(Domain domain, size_t dimensions);

// The least time from the sources to each node and target:
//
//   T(x) = inf over paths of the integral of 1 / speed,  so |grad T| = 1 /
//   speed.
//
// With a density, T is the limit of ShortestPaths()'s scaled distance (Hwang,
// Damelin and Hero 2016).
absl::StatusOr<EikonalSolution> Eikonal(const EikonalInput& input,
                                        const EikonalOptions& options,
                                        Context& context);

}  // namespace graphinfo
