#include "core/paths/time_field.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

namespace graphinfo {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
// In cells.
constexpr double kStep = 0.5;

double Dot(const Place& a, const Place& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Walks down the times from a target. Where the smooth descent makes no
// headway it steps from node to earlier node, which cannot fail.
class Descent {
 public:
  Descent(const TimeField& field, const Place& target, int32_t source)
      : field_(field),
        grid_(field.medium.grid()),
        source_(source),
        path_{target},
        best_(grid_.NearestCell(target)) {
    for (const Grid::Corner& corner :
         grid_.CornersOf(target, field.medium.speed())) {
      if (!IsOurs(best_) && IsOurs(corner.cell)) best_ = corner.cell;
    }
  }

  absl::StatusOr<std::vector<Place>> Run(const Context& context) {
    while (!field_.IsBeside(path_.back(), source_)) {
      RETURN_IF_ERROR(context.status());
      const bool stalled = path_.size() - best_length_ > 8 * grid_.dimensions();
      const std::optional<Place> next = stalled ? std::nullopt : SmoothStep();
      if (next) {
        Add(*next);
      } else if (!NodeStep()) {
        break;  // Only a node next to a source has no earlier neighbour.
      }
    }
    const Place& source = field_.sources[source_];
    if (path_.back() != source || path_.size() == 1) path_.push_back(source);
    std::ranges::reverse(path_);
    return std::move(path_);
  }

 private:
  bool IsOurs(size_t cell) const { return field_.SourceOf(cell) == source_; }

  void Add(const Place& place) {
    path_.push_back(place);
    const uint32_t cell = grid_.NearestCell(place);
    if (!IsOurs(cell) || field_.time[cell] >= field_.time[best_]) return;
    best_ = cell;
    best_length_ = path_.size();
  }

  // The times of our front before and after a cell along an axis.
  std::pair<double, double> Around(uint32_t cell, const Node& node,
                                   size_t j) const {
    const auto time = [&](bool inside, uint32_t other) {
      return inside && IsOurs(other) ? field_.time[other] : kNever;
    };
    return {time(node[j] > 0, cell - grid_.stride(j)),
            time(node[j] + 1 < grid_.shape()[j], cell + grid_.stride(j))};
  }

  // On the side of our source.
  bool BordersRival(uint32_t cell, const Node& node, size_t j) const {
    const uint32_t other = field_.sources[source_][j] > node[j]
                               ? cell + grid_.stride(j)
                               : cell - grid_.stride(j);
    return !IsOurs(other) && field_.time[other] < kNever;
  }

  // A unit vector, or 0, as the cell gives it for a place nearby. Differences
  // are
  // central only where the times are smooth: on a ridge, where fronts meet, the
  // way down is to one side. The cone around the source is taken out of them,
  // and its true slope put back.
  Place Downhill(uint32_t cell, const Place& place) const {
    const Node node = grid_.NodeOf(cell);
    const Place& source = field_.sources[source_];
    const Place centre = grid_.PlaceOf(cell);
    const double speed = field_.medium.speed()[cell];
    const double own = field_.time[cell];
    const double range = grid_.Distance(centre, source);
    const double cone = range > 0 ? std::min(1.0, own * speed / range) : 1;
    Place down{};
    for (size_t j = 0; j < grid_.dimensions(); ++j) {
      const double step = grid_.spacing()[j];
      const auto rise = [&](double time, int side) {
        Place other = centre;
        other[j] += side;
        return ((time - own) * speed -
                cone * (grid_.Distance(other, source) - range)) /
               step;
      };
      const auto [before, after] = Around(cell, node, j);
      const double bend = rise(before, -1) + rise(after, 1);

      if (bend > -0.02 && bend < 0.5) {
        down[j] = (rise(before, -1) - rise(after, 1)) / 2;
      } else if (std::min(before, after) < own) {
        down[j] = after < before ? -rise(after, 1) : rise(before, -1);
      } else if (std::abs(centre[j] - source[j]) > 0.5 &&
                 !BordersRival(cell, node, j)) {
        continue;
      }
      down[j] -=
          cone * (place[j] - source[j]) * step / grid_.Distance(place, source);
    }
    const double length = std::sqrt(Dot(down, down));
    for (double& part : down) part = length > 0 ? part / length : 0;
    return down;
  }

  // A step of kStep cells along the axis that moves most.
  std::optional<Place> StepAt(const Place& place) const {
    Place step{};
    std::optional<Place> nearest;
    for (const auto [cell, weight] :
         grid_.CornersOf(place, field_.medium.speed())) {
      if (!IsOurs(cell)) continue;
      const Place down = Downhill(cell, place);
      if (!nearest) nearest = down;
      if (Dot(down, *nearest) < 0.9) continue;  // Across a ridge.
      for (size_t j = 0; j < grid_.dimensions(); ++j)
        step[j] += weight * down[j] * (grid_.spacing()[0] / grid_.spacing()[j]);
    }
    const double longest = std::abs(
        std::ranges::max(step, {}, [](double part) { return std::abs(part); }));
    if (!(longest > 0)) return std::nullopt;
    for (double& part : step) part *= kStep / longest;
    return step;
  }

  // By the midpoint rule.
  std::optional<Place> SmoothStep() const {
    const Place& from = path_.back();
    Place to = from;
    for (const double share : {0.5, 1.0}) {
      const std::optional<Place> step = StepAt(to);
      if (!step) return std::nullopt;
      for (size_t j = 0; j < to.size(); ++j)
        to[j] = from[j] + share * (*step)[j];
      to = grid_.Clamped(to);
    }
    const uint32_t here = grid_.NearestCell(from);
    const double crossing =
        std::ranges::max(grid_.spacing()) / field_.medium.speed()[here];
    const bool climbs =
        field_.time[grid_.NearestCell(to)] > field_.time[here] + crossing;
    return climbs ||
                   !field_.IsClear(from, to, field_.medium.speed()[here] / 1.5)
               ? std::nullopt
               : std::optional(to);
  }

  // Goes back to the earliest cell so far, and on to the neighbour whose time
  // best
  // explains its own: one of our front if it can.
  bool NodeStep() {
    path_.resize(best_length_);
    const Node node = grid_.NodeOf(best_);
    const std::span<const double> speed = field_.medium.speed();
    std::optional<std::pair<bool, double>> steepest;
    Place next{};
    for (size_t direction = 0; direction < 2 * grid_.dimensions();
         ++direction) {
      const size_t j = direction / 2;
      const int side = direction % 2 == 0 ? -1 : 1;
      if (node[j] + side < 0 || node[j] + side == grid_.shape()[j]) continue;
      const uint32_t other = best_ + side * grid_.stride(j);
      if (!(field_.time[other] < field_.time[best_])) continue;
      const double edge =
          grid_.spacing()[j] * (1 / speed[best_] + 1 / speed[other]);
      const std::pair slope(IsOurs(other),
                            (field_.time[best_] - field_.time[other]) / edge);
      if (steepest && slope <= *steepest) continue;
      steepest = slope;
      for (size_t i = 0; i < grid_.dimensions(); ++i)
        next[i] = std::clamp(path_.back()[i], node[i] - 0.49, node[i] + 0.49);
      next[j] = node[j] + 0.75 * side;
    }
    source_ = field_.SourceOf(steepest ? grid_.NearestCell(next) : best_);
    if (steepest) Add(next);
    return steepest.has_value();
  }

  const TimeField& field_;
  const Grid& grid_;
  int32_t source_;
  std::vector<Place> path_;
  uint32_t best_;           // The earliest cell on the path,
  size_t best_length_ = 1;  // and the path's length on entering it.
};

}  // namespace

bool TimeField::IsClear(const Place& from, const Place& to,
                        double slowest) const {
  const Grid& grid = medium.grid();
  const std::span<const double> speed = medium.speed();
  uint32_t cell = grid.NearestCell(from);
  absl::InlinedVector<std::pair<double, uint32_t>, 5> crossings;
  for (size_t j = 0; j < grid.dimensions(); ++j) {
    const double sign = std::round(to[j]) - std::round(from[j]);
    if (sign == 0) continue;
    crossings.emplace_back(
        (std::round(from[j]) + sign / 2 - from[j]) / (to[j] - from[j]),
        sign > 0 ? grid.stride(j) : -grid.stride(j));
  }
  std::ranges::sort(crossings);
  return std::ranges::all_of(crossings, [&](const auto& crossing) {
    return speed[cell += crossing.second] > slowest;
  });
}

bool TimeField::IsBeside(const Place& place, int32_t source) const {
  const Grid& grid = medium.grid();
  for (size_t j = 0; j < grid.dimensions(); ++j) {
    if (std::abs(place[j] - sources[source][j]) > 1) return false;
  }
  const double slower =
      std::min(medium.speed()[grid.NearestCell(place)],
               medium.speed()[grid.NearestCell(sources[source])]);
  return IsClear(place, sources[source], slower / 2);
}

TimeField::Arrival TimeField::ArrivalAt(const Place& place) const {
  const Grid& grid = medium.grid();
  Arrival best = Interpolate(place);
  const int32_t first = best.source;
  for (int32_t s = 0; s < std::ssize(sources); ++s) {
    if (s == first || !IsBeside(place, s)) continue;
    const double slowness = 1 / medium.speed()[grid.NearestCell(place)] +
                            1 / medium.speed()[grid.NearestCell(sources[s])];
    const double direct = grid.Distance(place, sources[s]) * slowness / 2;
    if (direct < best.time) best = {direct, s};
  }
  return best;
}

TimeField::Arrival TimeField::Interpolate(const Place& place) const {
  const Grid& grid = medium.grid();
  const Grid::Corners corners = grid.CornersOf(place, medium.speed());
  if (corners.empty() || time[corners[0].cell] == kNever) return {kNever, -1};
  // Time over distance from the source is smoother than time.
  Arrival best{kNever, -1};
  for (const Grid::Corner& chosen : corners) {
    const int32_t source = SourceOf(chosen.cell);
    if (source == best.source) continue;
    double pace = 0;
    double total = 0;
    for (const auto [cell, weight] : corners) {
      // A much slower cell says nothing of the time in this one.
      if (SourceOf(cell) != source ||
          4 * medium.speed()[cell] < medium.speed()[corners[0].cell])
        continue;
      const double range = grid.Distance(grid.PlaceOf(cell), sources[source]);
      pace +=
          weight * (range > 0 ? time[cell] / range : 1 / medium.speed()[cell]);
      total += weight;
    }
    const double own =
        total > 0 ? pace / total * grid.Distance(place, sources[source])
                  : kNever;
    if (own < best.time) best = {own, source};
  }
  return best;
}

absl::StatusOr<std::vector<Place>> TimeField::PathTo(
    const Place& target, int32_t source, const Context& context) const {
  return Descent(*this, target, source).Run(context);
}

}  // namespace graphinfo
