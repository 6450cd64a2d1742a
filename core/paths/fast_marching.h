#pragma once

#include <cstdint>
#include <span>

#include "core/paths/medium.h"

namespace graphinfo {

struct MarchOptions {
  // Of the upwind differences: 1 or 2.
  int order = 2;
  // Solve for T / r, with r the distance to the source. That is smooth where T
  // has the tip of a cone, which otherwise costs all of the second order.
  bool factored = true;
};

// Solves |grad T| = 1 / speed, with T = 0 at the sources, by fast marching
// (Sethian 1996; factored as in Treister and Haber 2016). The sources must be
// in open cells. Writes `time` for each cell, infinity where no front comes,
// and with several sources `nearest`, -1 there.
//
// No time is below distance over top speed. Each cell that is not next to a
// source has an earlier neighbour.
absl::Status March(const Medium& medium, std::span<const Place> sources,
                   const MarchOptions& options, std::span<double> time,
                   std::span<int32_t> nearest, const Context& context);

}  // namespace graphinfo
