#include "core/paths/eikonal.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "absl/strings/str_join.h"
#include "core/base/checks.h"
#include "core/paths/terrain.h"

namespace graphinfo {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

absl::Status CheckInput(const EikonalInput& input,
                        const EikonalOptions& options, const Context& context) {
  const std::array given = {input.speed.has_value(), input.density.has_value(),
                            input.samples.has_value()};
  if (std::ranges::count(given, true) == 0)
    return Invalid("speed: is missing; give speed, density or x");
  if (std::ranges::count(given, true) > 1)
    return Invalid("give only one of speed, density and x");
  RETURN_IF_ERROR(CheckBetween("order", options.march.order, 1, 2));
  RETURN_IF_ERROR(CheckFinite("gamma", options.gamma, 1));
  if (input.samples) {
    RETURN_IF_ERROR(CheckPoints(*input.samples, 2, context).status());
    if (options.domain == Domain::kBox &&
        input.samples->dimensions() > kMaxGridDimensions) {
      return Invalid("x: has ", input.samples->dimensions(),
                     " columns, and a grid may have ", kMaxGridDimensions,
                     " axes; ShortestPath takes any number");
    }
  } else if (!options.shape.empty() || !options.bandwidth.empty()) {
    return Invalid("shape, bandwidth: these are for samples, given as x");
  }
  RETURN_IF_ERROR(CheckPoints(input.sources, 1, context).status());
  return input.targets ? CheckPoints(*input.targets, 1, context).status()
                       : absl::OkStatus();
}

// A grid for samples that is left to us is refined until it resolves them.
absl::StatusOr<std::unique_ptr<Terrain>> MakeTerrain(const EikonalInput& input,
                                                     EikonalOptions options,
                                                     Context& context) {
  constexpr double kMostChosenCells = 2e7;
  const bool box = options.domain == Domain::kBox;
  const auto make = box ? BoxTerrain : SimplexTerrain;
  if (!input.samples || input.mask || !options.shape.empty() ||
      !options.spacing.empty())
    return make(input, options, context);
  const size_t d = input.samples->dimensions() - (box ? 0 : 1);
  options.chosen_shape = true;
  for (int32_t nodes = DefaultNodes(options.domain, d);;) {
    options.shape = {nodes};
    auto terrain = make(input, options, context);
    if (!absl::IsOutOfRange(terrain.status())) return terrain;
    nodes += nodes / 2;
    if (std::pow(nodes, d) > std::min(kMostChosenCells, options.max_cells)) {
      return Invalid("x: even with ", options.shape[0], " nodes an axis, ",
                     terrain.status().message(),
                     "; choose the grid yourself, or use ShortestPath");
    }
  }
}

absl::StatusOr<std::vector<Place>> Locate(const Points& points,
                                          const Terrain& terrain) {
  if (points.dimensions() != terrain.width()) {
    return Invalid(points.name(), ": has ", points.dimensions(),
                   " columns, and a point here has ", terrain.width());
  }
  std::vector<Place> places(points.size());
  for (size_t i = 0; i < places.size(); ++i) {
    const absl::StatusOr<Place> place = terrain.Locate(points.row(i));
    if (!place.ok()) {
      return Invalid(
          points.name(), ": row ", i, ", (",
          absl::StrJoin(std::span(points.row(i), terrain.width()), ", "), "), ",
          place.status().message());
    }
    places[i] = *place;
  }
  return places;
}

// Fills in a solution, a front at a time. Fronts may run side by side.
struct Fronts {
  absl::Status Solve(size_t front) {
    const std::span<const Place> own =
        options.independent ? std::span(sources).subspan(front, 1) : sources;
    const size_t cells = medium.grid().cells();
    std::span<double> time(solution.time.row(front), cells);
    std::span<int32_t> nearest = solution.nearest_source;
    Buffer<double> chart_time(terrain.resampled() ? cells : 0);
    Buffer<int32_t> chart_nearest(terrain.resampled() ? nearest.size() : 0);
    if (terrain.resampled()) {
      time = chart_time;
      nearest = chart_nearest;
    }
    RETURN_IF_ERROR(March(medium, own, options.march, time, nearest, context));
    const TimeField field{medium, own, time, nearest};
    RETURN_IF_ERROR(terrain.resampled() ? Resample(field, front)
                                        : CountUnreached(time));
    return context.ParallelTry(
        targets.size(), [&](size_t t) { return Reach(field, front, t); });
  }

  absl::Status CountUnreached(std::span<const double> time) {
    return context.ParallelFor(
        time.size(), Context::kLightGrain, [&](size_t begin, size_t end) {
          size_t count = 0;
          for (size_t i = begin; i < end; ++i)
            count += time[i] == kNever && medium.speed()[i] > 0 ? 1 : 0;
          unreached += count;
        });
  }

  absl::Status Resample(const TimeField& field, size_t front) {
    return context.ParallelEach(solution.grid.cells(), 32, [&](size_t i) {
      const std::optional<Place> place = terrain.PlaceOfNode(i);
      const auto [time, source] =
          place ? field.Interpolate(*place) : TimeField::Arrival{kNever, -1};
      solution.time(front, i) = time;
      if (place && time == kNever) ++unreached;
      if (!field.nearest.empty()) solution.nearest_source[i] = source;
    });
  }

  absl::Status Reach(const TimeField& field, size_t front, size_t target) {
    const TimeField::Arrival arrival = field.ArrivalAt(targets[target]);
    const double time = arrival.time;
    solution.target_times(front, target) = time;
    if (solution.paths.empty()) return absl::OkStatus();
    Path& path = solution.paths[front * targets.size() + target];
    path = {options.independent ? static_cast<int32_t>(front) : -1,
            static_cast<int32_t>(target),
            time,
            {0, terrain.width()}};
    if (time == kNever) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::vector<Place> places,
                     field.PathTo(targets[target], arrival.source, context));
    if (!options.independent)
      path.source = static_cast<int32_t>(std::ranges::find(sources, places[0]) -
                                         sources.begin());
    path.points = Matrix<double>(places.size(), terrain.width());
    for (size_t i = 0; i < places.size(); ++i)
      terrain.PointAt(places[i], path.points.row(i));
    std::copy_n(input.sources.row(path.source), terrain.width(),
                path.points.row(0));
    std::copy_n(input.targets->row(target), terrain.width(),
                path.points.row(places.size() - 1));
    return absl::OkStatus();
  }

  const EikonalInput& input;
  const EikonalOptions& options;
  const Terrain& terrain;
  const Medium& medium;
  const std::vector<Place>& sources;
  const std::vector<Place>& targets;
  const Context& context;
  EikonalSolution& solution;
  std::atomic<size_t> unreached = 0;
};

}  // namespace

int32_t DefaultNodes(Domain domain, size_t dimensions) {
  // A simplex fills only 1 / d! of its box.
  constexpr std::array kBox = {2049, 257, 65, 25, 13};
  constexpr std::array kSimplex = {2049, 257, 81, 33, 17};
  return (
      domain == Domain::kBox
          ? kBox
          : kSimplex)[std::clamp<size_t>(dimensions, 1, kMaxGridDimensions) -
                      1];
}

absl::StatusOr<EikonalSolution> Eikonal(const EikonalInput& input,
                                        const EikonalOptions& options,
                                        Context& context) {
  RETURN_IF_ERROR(CheckInput(input, options, context));
  ASSIGN_OR_RETURN(const std::unique_ptr<Terrain> terrain,
                   MakeTerrain(input, options, context));
  ASSIGN_OR_RETURN(const std::vector<Place> sources,
                   Locate(input.sources, *terrain));
  std::vector<Place> targets;
  if (input.targets) {
    ASSIGN_OR_RETURN(targets, Locate(*input.targets, *terrain));
  }
  ASSIGN_OR_RETURN(
      const Medium medium,
      Medium::Make(terrain->solver_grid(), terrain->speed(), context));

  EikonalSolution solution{terrain->grid(),
                           options.independent ? sources.size() : 1};
  const size_t pairs = solution.fronts * targets.size();
  ASSIGN_OR_RETURN(const bool trace, ShouldTrace(options.trace, pairs));
  solution.time = Matrix<double>(solution.fronts, solution.grid.cells());
  solution.target_times = Matrix<double>(solution.fronts, targets.size());
  solution.paths.resize(trace ? pairs : 0);
  if (sources.size() > solution.fronts)
    solution.nearest_source = Buffer<int32_t>(solution.grid.cells());
  Fronts fronts{input,   options, *terrain, medium,
                sources, targets, context,  solution};
  RETURN_IF_ERROR(context.ParallelTry(
      solution.fronts, [&](size_t front) { return fronts.Solve(front); }));

  solution.unreached = fronts.unreached;
  solution.density = std::move(terrain->density);
  solution.bandwidth = std::move(terrain->bandwidth);
  if (const auto cut =
          std::ranges::count(solution.target_times.values(), kNever);
      cut + solution.unreached > 0) {
    context.Warn(
        "unreachable",
        absl::StrCat("obstacles cut off ", solution.unreached, " open cells",
                     cut > 0 ? absl::StrCat(" and ", cut, " targets") : "",
                     ", whose times are infinite; a front does not pass "
                     "between cells that touch only at a corner"));
  }
  return solution;
}

}  // namespace graphinfo
