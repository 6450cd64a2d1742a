// The solver works on a box in the isometric chart. A band around the simplex
// is open too, with the speed of the nearest point inside. The simplex is
// convex, so the band gives no short cut, and its faces are no staircase.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/strings/str_join.h"
#include "core/base/columns.h"
#include "core/paths/grid_density.h"
#include "core/paths/simplex.h"
#include "core/paths/terrain.h"

namespace graphinfo {
namespace {

// By mean share, so that listing the bins in another order changes nothing.
std::vector<size_t> OrderOfBins(const Points& x) {
  std::vector<double> sums(x.dimensions());
  for (size_t i = 0; i < x.size(); ++i) {
    for (size_t j = 0; j < sums.size(); ++j) sums[j] += x(i, j);
  }
  std::vector<size_t> order = ColumnRange(0, sums.size());
  std::ranges::stable_sort(order, {}, [&](size_t j) { return sums[j]; });
  return order;
}

class Simplex : public Terrain {
 public:
  Simplex(std::vector<size_t> order, double total)
      : chart_(std::move(order)),
        root_bins_(std::sqrt(chart_.bins())),
        total_(total) {}

  absl::Status Fill(const EikonalInput& input, const EikonalOptions& options,
                    std::vector<int32_t> shape, Context& context) {
    const size_t d = chart_.bins() - 1;
    if (shape.size() == 1) shape.assign(d, int32_t{shape[0]});
    if (shape.size() != d || shape[0] < 2 ||
        std::ranges::count(shape, shape[0]) != std::ssize(shape)) {
      return Invalid("the grid is ", absl::StrJoin(shape, " by "), "; for ",
                     d + 1, " bins it needs ", d,
                     " axes of one length, at least 2");
    }
    ASSIGN_OR_RETURN(grid_,
                     Grid::Make(shape, std::array{total_ / (shape[0] - 1)},
                                std::array{0.0}));
    RETURN_IF_ERROR(CheckCellLimit(grid_, options));
    ASSIGN_OR_RETURN(solver_grid_, chart_.Box(shape[0]));
    RETURN_IF_ERROR(SetMask(input.mask));

    Buffer<double> estimate;
    if (input.samples) {
      ASSIGN_OR_RETURN(estimate, Estimate(*input.samples, options, context));
    } else {
      given_ = (input.speed ? input.speed : input.density)->values;
      RETURN_IF_ERROR(CheckValues(
          input.speed ? "speed" : "density", given_,
          [&](size_t i) { return SharesOfNode(grid_, i).has_value(); },
          context));
    }
    own_speed_ = Buffer<double>(grid_.cells());
    speed_ = own_speed_;
    const double band =
        std::ranges::max(solver_grid_.spacing()) * (1 + std::sqrt(d));
    return context.ParallelEach(grid_.cells(), 32, [&](size_t i) {
      own_speed_[i] = 0;
      const Shares own = SharesOfCell(i);
      if (std::ranges::min(own) < -band) return;
      const Shares shares = chart_.Project(own);
      const Place place = PlaceOf(shares.data());
      if (solver_grid_.Distance(place, solver_grid_.PlaceOf(i)) > band) return;
      const double value = ValueAt(shares);
      if (value == 0 || input.speed) {
        own_speed_[i] = value;
        return;
      }
      // Users' densities are over the lattice, whose volume is the smaller.
      own_speed_[i] =
          SpeedAt(input.samples ? solver_grid_.Interpolate(estimate, place)
                                : value / root_bins_,
                  options.gamma, d) /
          total_;
    });
  }

  size_t width() const override { return chart_.bins(); }

  absl::StatusOr<Place> Locate(const double* point) const override {
    if (!IsOnSimplex(point, width(), total_, slack()))
      return Invalid(Outside());
    const Place place = PlaceOf(point);
    if (speed_[solver_grid_.NearestCell(place)] == 0)
      return Invalid("is inside an obstacle, or within a cell of one");
    return place;
  }

  void PointAt(const Place& place, double* point) const override {
    const Shares shares =
        chart_.Project(chart_.SharesAt(solver_grid_.PointAt(place)));
    for (size_t j = 0; j < width(); ++j) point[j] = total_ * shares[j];
  }

  bool resampled() const override { return true; }

  std::optional<Place> PlaceOfNode(size_t cell) const override {
    const std::optional<Shares> shares = SharesOfNode(grid_, cell);
    if (!shares || IsBlocked(cell)) return std::nullopt;
    return PlaceOf(shares->data());
  }

 private:
  // Whole numbers, such as the hours of a day, are rounded coarsely.
  double slack() const { return std::abs(total_ - 1) < 0.1 ? 0 : 0.1; }
  std::string Outside() const {
    return absl::StrCat(
        "is outside the simplex: its shares must not be negative, and must sum "
        "to ",
        total_);
  }
  Place PlaceOf(const double* shares) const {
    return solver_grid_.Clamped(
        solver_grid_.PlaceAt(chart_.PointOf(shares).data()));
  }
  Shares SharesOfCell(size_t cell) const {
    return chart_.SharesAt(solver_grid_.PointAt(solver_grid_.PlaceOf(cell)));
  }
  bool IsBlocked(size_t cell) const {
    return IsMasked(cell) || (!given_.empty() && given_[cell] == 0);
  }

  // What the lattice gives, or 1 if it has no values. It is 0 near enough to an
  // obstacle that a wall one node thick has no holes in the chart.
  double ValueAt(const Shares& shares) const {
    double sum = 0;
    double open = 0;
    for (const auto [cell, weight] : LatticeCorners(grid_, shares)) {
      if (IsBlocked(cell)) continue;
      sum += weight * (given_.empty() ? 1 : given_[cell]);
      open += weight;
    }
    return open > 0.55 ? sum / open : 0;
  }

  // Returns the density on the chart, in the units of x.
  absl::StatusOr<Buffer<double>> Estimate(const Points& x,
                                          const EikonalOptions& options,
                                          Context& context) {
    if (options.bandwidth.size() > 1)
      return Invalid("bandwidth: on the simplex it is one value");
    Matrix<double> points(x.size(), width() - 1);
    for (size_t i = 0; i < x.size(); ++i) {
      if (!IsOnSimplex(x.row(i), width(), total_, slack()))
        return Invalid("x: row ", i, " (counting from 0) ", Outside());
      std::copy_n(chart_.PointOf(x.row(i)).begin(), width() - 1, points.row(i));
    }
    Buffer<double> share(grid_.cells());
    RETURN_IF_ERROR(MeasureCells(share, context));
    std::vector<double> asked = options.bandwidth;
    for (double& own : asked) own /= total_;
    ASSIGN_OR_RETURN(
        GridDensity estimate,
        EstimateDensity(points, solver_grid_, share,
                        {asked, true, options.chosen_shape}, context));
    bandwidth = {total_ * estimate.bandwidth[0]};
    const double volume = std::pow(total_, width() - 1);
    for (double& value : estimate.values) value /= volume;
    density = Buffer<double>(grid_.cells());
    RETURN_IF_ERROR(context.ParallelEach(grid_.cells(), 16, [&](size_t i) {
      const std::optional<Place> place = PlaceOfNode(i);
      density[i] =
          place ? root_bins_ * solver_grid_.Interpolate(estimate.values, *place)
                : 0;
    }));
    return std::move(estimate.values);
  }

  // The part of each cell of the chart that is in the simplex, taking each face
  // to cut it independently.
  absl::Status MeasureCells(std::span<double> share,
                            const Context& context) const {
    // How far each bin's share ranges in a cell, if it were spread evenly.
    Shares range{};
    const Shares corner = SharesOfCell(0);
    for (size_t j = 0; j + 1 < width(); ++j) {
      const Shares next = SharesOfCell(solver_grid_.stride(j));
      for (size_t bin = 0; bin < width(); ++bin)
        range[bin] = std::hypot(range[bin], next[bin] - corner[bin]);
    }
    return context.ParallelEach(share.size(), 16, [&](size_t i) {
      const Shares shares = SharesOfCell(i);
      share[i] = 1;
      for (size_t bin = 0; bin < width(); ++bin)
        share[i] *= std::clamp(0.5 + shares[bin] / range[bin], 0.0, 1.0);
      if (share[i] > 0 && !mask_.empty())
        share[i] *= ValueAt(chart_.Project(shares));
    });
  }

  const SimplexChart chart_;
  const double root_bins_;
  const double total_;  // Of a point's shares. The chart's is 1.
  std::span<const double> given_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Terrain>> SimplexTerrain(
    const EikonalInput& input, const EikonalOptions& options,
    Context& context) {
  if (!options.spacing.empty() || !options.origin.empty())
    return Invalid("spacing, origin: on the simplex the grid spans 0 to 1");
  std::vector<int32_t> shape = options.shape;
  if (!input.samples)
    shape = (input.speed ? input.speed : input.density)->shape;
  const size_t bins =
      input.samples ? input.samples->dimensions() : shape.size() + 1;
  if (bins < 2 || bins > kMaxGridDimensions + 1)
    return Invalid("the simplex has ", bins, " bins; it may have 2 to ",
                   kMaxGridDimensions + 1);
  if (shape.empty())
    shape = input.mask ? input.mask->shape
                       : std::vector{DefaultNodes(Domain::kSimplex, bins - 1)};
  auto simplex = std::make_unique<Simplex>(
      input.samples ? OrderOfBins(*input.samples) : ColumnRange(0, bins),
      input.samples ? CommonTotal(*input.samples).value_or(1) : 1);
  RETURN_IF_ERROR(simplex->Fill(input, options, std::move(shape), context));
  return simplex;
}

}  // namespace graphinfo
