#pragma once

#include <array>
#include <cstddef>

#include "core/paths/grid.h"

namespace graphinfo {

// The upwind stencils of many cells, a cell in each lane.
//
// The unknown is u, with T = u r where the cell is factored and T = u where it
// is not. Lengths are in the grid's largest spacing.
struct Stencils {
  static constexpr size_t kCapacity = 256;
  using Lanes = std::array<double, kCapacity>;

  struct Axis {
    // The times of the earlier neighbour, and of the cell beyond it. One that
    // is negative or infinite is not to be used.
    alignas(64) Lanes time;
    alignas(64) Lanes time_beyond;
    // u in those two, where any cell is factored.
    alignas(64) Lanes value;
    alignas(64) Lanes value_beyond;
    // From the source to the cell, positive if the neighbour is the nearer.
    alignas(64) Lanes offset;
    // The cell's slowness over the mean along the edge to the neighbour.
    alignas(64) Lanes ease;
    double step;
  };

  std::array<Axis, kMaxGridDimensions> axes;
  alignas(64) Lanes speed;
  // u in the cell just accepted; negated where the cell is not factored.
  alignas(64) Lanes base;
  size_t dimensions;
  bool factored;
  double top_speed;
};

// Writes the time of each cell, which is at least r / top_speed. It reads and
// writes whole vectors.
void SolveStencils(const Stencils& stencils, size_t count, double* times);

}  // namespace graphinfo
