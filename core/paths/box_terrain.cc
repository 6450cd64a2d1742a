#include <algorithm>
#include <cmath>

#include "core/base/checks.h"
#include "core/paths/grid_density.h"
#include "core/paths/terrain.h"

namespace graphinfo {
namespace {

// The range of a column of samples, without remote outliers. It stretches for
// sources and targets, since a sample never quite reaches the edges of its
// support.
std::pair<double, double> RangeOf(const EikonalInput& input, size_t j) {
  const Points& x = *input.samples;
  std::vector<double> values(x.size());
  for (size_t i = 0; i < x.size(); ++i) values[i] = x(i, j);
  auto [low, high] = std::ranges::minmax(values);
  const double margin = (high - low) * std::max(0.1, 5.0 / x.size());
  const double lowest = low - margin;
  const double highest = high + margin;
  const auto ranked = [&](size_t rank) {
    std::ranges::nth_element(values, values.begin() + rank);
    return values[rank];
  };
  const double first = ranked(x.size() / 100);
  if (const double last = ranked(x.size() - 1 - x.size() / 100); last > first) {
    low = std::max(low, first - (last - first) / 2);
    high = std::min(high, last + (last - first) / 2);
  }
  for (const Points& ends :
       {input.sources, input.targets.value_or(input.sources)}) {
    for (size_t i = 0; i < ends.size() && j < ends.dimensions(); ++i) {
      if (ends(i, j) >= lowest) low = std::min(low, ends(i, j));
      if (ends(i, j) <= highest) high = std::max(high, ends(i, j));
    }
  }
  return {low, high};
}

// Whatever the options leave open follows from the range of the samples.
absl::StatusOr<Grid> GridForSamples(const EikonalInput& input,
                                    const EikonalOptions& options) {
  const size_t d = input.samples->dimensions();
  std::vector<int32_t> shape = options.shape;
  if (shape.empty() && input.mask) shape = input.mask->shape;
  const bool shaped = !shape.empty();
  if (shape.size() <= 1)
    shape.assign(d, shaped ? int32_t{shape[0]} : DefaultNodes(Domain::kBox, d));
  if (shape.size() != d || std::ranges::min(shape) < 2)
    return Invalid("shape: give at least 2 nodes, for all axes or for each of ",
                   d);
  const std::vector<double> one = {1};
  ASSIGN_OR_RETURN(
      const Grid given,
      Grid::Make(shape, options.spacing.empty() ? one : options.spacing,
                 options.origin.empty() ? one : options.origin));
  std::vector<double> spacing(d);
  std::vector<double> origin(d);
  for (size_t j = 0; j < d; ++j) {
    const auto [low, high] = RangeOf(input, j);
    origin[j] = options.origin.empty() ? low : given.origin()[j];
    if (!(high > origin[j])) {
      return Invalid("x: ", ColumnName(*input.samples, j),
                     high == low ? " is constant, so there is no density"
                                 : " lies below the origin");
    }
    spacing[j] = options.spacing.empty() ? (high - origin[j]) / (shape[j] - 1)
                                         : given.spacing()[j];
    if (!shaped && !options.spacing.empty())
      shape[j] = static_cast<int32_t>(
          std::min(2.1e9, std::ceil((high - origin[j]) / spacing[j]) + 1));
  }
  return Grid::Make(shape, spacing, origin);
}

class Box : public Terrain {
 public:
  absl::Status Fill(const EikonalInput& input, const EikonalOptions& options,
                    Context& context) {
    if (input.samples) {
      ASSIGN_OR_RETURN(grid_, GridForSamples(input, options));
      RETURN_IF_ERROR(CheckCellLimit(grid_, options));
    } else {
      ASSIGN_OR_RETURN(
          grid_,
          Grid::Make(
              (input.speed ? input.speed : input.density)->shape,
              options.spacing.empty() ? std::vector{1.0} : options.spacing,
              options.origin.empty() ? std::vector{0.0} : options.origin));
    }
    solver_grid_ = grid_;
    RETURN_IF_ERROR(SetMask(input.mask));
    if (input.samples) {
      RETURN_IF_ERROR(Estimate(*input.samples, options, context));
      speed_ = density;
    } else {
      speed_ = (input.speed ? input.speed : input.density)->values;
      RETURN_IF_ERROR(CheckValues(
          input.speed ? "speed" : "density", speed_,
          [](size_t) { return true; }, context));
    }
    if (input.speed && !input.mask) return absl::OkStatus();

    own_speed_ = Buffer<double>(grid_.cells());
    RETURN_IF_ERROR(context.ParallelEach(grid_.cells(), 4, [&](size_t i) {
      own_speed_[i] =
          IsMasked(i)   ? 0
          : input.speed ? speed_[i]
                        : SpeedAt(speed_[i], options.gamma, grid_.dimensions());
    }));
    speed_ = own_speed_;
    return absl::OkStatus();
  }

  size_t width() const override { return grid_.dimensions(); }

  absl::StatusOr<Place> Locate(const double* point) const override {
    const Place place = grid_.PlaceAt(point);
    if (!grid_.Contains(place))
      return Invalid("is outside the grid, ", grid_.BoxName(),
                     "; see origin and spacing");
    if (const uint32_t cell = grid_.NearestCell(place); speed_[cell] == 0) {
      return Invalid("is inside an obstacle: cell ", grid_.CellName(cell),
                     IsMasked(cell) ? " is masked" : " has zero speed");
    }
    return place;
  }

  void PointAt(const Place& place, double* point) const override {
    std::copy_n(grid_.PointAt(place).begin(), width(), point);
  }

 private:
  absl::Status Estimate(const Points& x, const EikonalOptions& options,
                        Context& context) {
    Buffer<double> share(grid_.cells());
    RETURN_IF_ERROR(context.ParallelEach(grid_.cells(), 4, [&](size_t i) {
      const Node node = grid_.NodeOf(i);
      share[i] = IsMasked(i) ? 0 : 1;
      for (size_t j = 0; j < width(); ++j) {
        if (node[j] == 0 || node[j] + 1 == grid_.shape()[j]) share[i] /= 2;
      }
    }));
    GridDensityOptions asked{options.bandwidth, false, options.chosen_shape};
    // Tails make a box's peak sharp, and few axes can afford to resolve it.
    if (width() < kMaxGridDimensions)
      asked.max_crowding = width() <= 3 ? 0.12 : 0.2;
    ASSIGN_OR_RETURN(GridDensity estimate,
                     EstimateDensity(x, grid_, share, asked, context));
    density = std::move(estimate.values);
    bandwidth = std::move(estimate.bandwidth);
    return context.ParallelEach(grid_.cells(), 1, [&](size_t i) {
      if (IsMasked(i)) density[i] = 0;
    });
  }
};

}  // namespace

absl::StatusOr<std::unique_ptr<Terrain>> BoxTerrain(
    const EikonalInput& input, const EikonalOptions& options,
    Context& context) {
  auto box = std::make_unique<Box>();
  RETURN_IF_ERROR(box->Fill(input, options, context));
  return box;
}

}  // namespace graphinfo
