#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/paths/grid.h"

namespace graphinfo {

// A histogram: up to six shares that sum to 1.
using Shares = std::array<double, kMaxGridDimensions + 1>;

// Allowing for shares that were written with a few digits, or `slack` as a
// share.
bool IsOnSimplex(const double* row, size_t bins, double total,
                 double slack = 0);
// What each row sums to, if the rows are shares of a whole, such as 1 or 100.
std::optional<double> CommonTotal(const Points& x);

// Coordinates for the plane of the simplex in which lengths are the true ones
// (Helmert's basis). Dropping the last share would stretch them, and make
// distances depend on the order of the bins.
class SimplexChart {
 public:
  // Axis j sets bin order[j + 1] against those before it.
  explicit SimplexChart(std::vector<size_t> order);

  size_t bins() const { return order_.size(); }
  Place PointOf(const double* shares) const;
  // May lie outside the simplex.
  Shares SharesAt(const Place& point) const;
  // The nearest point of the simplex.
  Shares Project(Shares shares) const;
  // The least box around the simplex, with `nodes` along each axis.
  absl::StatusOr<Grid> Box(int32_t nodes) const;

 private:
  std::vector<size_t> order_;
  Shares norms_{};
};

// A lattice is a grid on [0, 1] for each share but the last, as users index
// histograms. Nothing for a node outside the simplex.
std::optional<Shares> SharesOfNode(const Grid& lattice, size_t cell);
// For linear interpolation, from nodes that all lie in the simplex.
Grid::Corners LatticeCorners(const Grid& lattice, const Shares& shares);

}  // namespace graphinfo
