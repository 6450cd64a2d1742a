#pragma once

#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/paths/grid.h"

namespace graphinfo {

struct GridDensityOptions {
  // The kernel's standard deviation, for each axis or for all. If empty, the
  // multiple of Scott's rule that least-squares cross-validation prefers.
  std::vector<double> bandwidth = {};
  // Whether a chosen bandwidth must be the same along every axis.
  bool round = false;
  // Whether a grid that is too coarse is OUT_OF_RANGE, and not only a warning.
  bool strict = false;
  // It is too coarse if one slice of cells holds more than this of the points.
  // For a Gaussian, these are cells of two thirds of a standard deviation.
  double max_crowding = 0.27;
};

struct GridDensity {
  Buffer<double> values;
  std::vector<double> bandwidth;
};

// A Gaussian kernel estimate at the nodes. `share` is how much of each cell
// lies in the domain; the estimate is divided by the kernel's mass there, so it
// does not sag at the edges. One more point is spread over the whole domain,
// which makes empty space slow to cross, as it is for a graph, but not a wall.
// Points beyond the grid count only in the total.
absl::StatusOr<GridDensity> EstimateDensity(const Points& x, const Grid& grid,
                                            std::span<const double> share,
                                            const GridDensityOptions& options,
                                            Context& context);

}  // namespace graphinfo
