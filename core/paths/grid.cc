#include "core/paths/grid.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"

namespace graphinfo {
namespace {

absl::Status Spread(const char* field, std::span<const double> given,
                    size_t dimensions, Place& values) {
  if (given.size() != 1 && given.size() != dimensions) {
    return Invalid(field, ": has ", given.size(), " values, and the grid has ",
                   dimensions, " axes; give one, or one for each");
  }
  for (size_t j = 0; j < dimensions; ++j) {
    values[j] = given[given.size() == 1 ? 0 : j];
    if (!std::isfinite(values[j]))
      return Invalid(field, ": is ", values[j], "; it must be finite");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Grid> Grid::Make(std::span<const int32_t> shape,
                                std::span<const double> spacing,
                                std::span<const double> origin) {
  if (shape.empty() || shape.size() > kMaxGridDimensions) {
    return Invalid("the grid has ", shape.size(), " axes; it may have 1 to ",
                   kMaxGridDimensions);
  }
  Grid grid;
  grid.dimensions_ = shape.size();
  RETURN_IF_ERROR(Spread("spacing", spacing, shape.size(), grid.spacing_));
  RETURN_IF_ERROR(Spread("origin", origin, shape.size(), grid.origin_));
  for (size_t j = shape.size(); j-- > 0;) {
    if (shape[j] < 1) return Invalid("the grid has no cells along axis ", j);
    if (grid.spacing_[j] <= 0)
      return Invalid("spacing: is ", grid.spacing_[j], "; it must be above 0");
    grid.shape_[j] = shape[j];
    grid.strides_[j] = static_cast<uint32_t>(grid.cells_);
    grid.cells_ *= shape[j];
    if (grid.cells_ > kMaxGridCells) {
      return TooLarge("the grid is ", absl::StrJoin(shape, " by "),
                      ", and the limit is ", kMaxGridCells, " cells");
    }
  }
  const auto [least, most] = std::ranges::minmax(grid.spacing());
  if (most > 1e30 * least)
    return Invalid("spacing: its values differ by a factor of over 1e30");
  return grid;
}

Node Grid::NodeOf(size_t cell) const {
  Node node{};
  for (size_t j = 0; j < dimensions_; ++j) {
    node[j] = static_cast<int32_t>(static_cast<uint32_t>(cell) / strides_[j]);
    cell -= node[j] * strides_[j];
  }
  return node;
}

Place Grid::PlaceOf(size_t cell) const {
  Place place{};
  std::ranges::copy(NodeOf(cell), place.begin());
  return place;
}

Place Grid::PlaceAt(const double* point) const {
  Place place{};
  for (size_t j = 0; j < dimensions_; ++j) {
    place[j] = (point[j] - origin_[j]) / spacing_[j];
    const double rounding =
        1e-9 +
        1e-15 * (std::abs(point[j]) + std::abs(origin_[j])) / spacing_[j];
    // Spacing that was typed with six digits misses the far edge by this much.
    const double last = shape_[j] - 1;
    if (place[j] > last && place[j] <= last + std::min(0.05, 1e-5 * last))
      place[j] = last;
    if (const double half = std::round(2 * place[j]) / 2;
        std::abs(place[j] - half) <= rounding)
      place[j] = half;
  }
  return place;
}

Place Grid::PointAt(const Place& place) const {
  Place point{};
  for (size_t j = 0; j < dimensions_; ++j)
    point[j] = origin_[j] + place[j] * spacing_[j];
  return point;
}

bool Grid::Contains(const Place& place) const {
  return Clamped(place) == place;
}

Place Grid::Clamped(Place place) const {
  for (size_t j = 0; j < dimensions_; ++j)
    place[j] = std::clamp<double>(place[j], 0, shape_[j] - 1);
  return place;
}

double Grid::Distance(const Place& a, const Place& b) const {
  double sum = 0;
  for (size_t j = 0; j < dimensions_; ++j) {
    const double gap = (a[j] - b[j]) * (spacing_[j] / spacing_[0]);
    sum += gap * gap;
  }
  return std::sqrt(sum) * spacing_[0];
}

uint32_t Grid::NearestCell(const Place& place) const {
  uint32_t cell = 0;
  for (size_t j = 0; j < dimensions_; ++j)
    cell += static_cast<uint32_t>(std::lround(place[j])) * strides_[j];
  return cell;
}

Grid::Corners Grid::CornersOf(const Place& place,
                              std::span<const double> open) const {
  // Corner c is a step from the nearest along each axis whose bit c has.
  Corners corners = {{NearestCell(place), 1}};
  for (size_t j = 0; j < dimensions_; ++j) {
    const double offset = place[j] - std::round(place[j]);
    for (size_t c = 0, count = offset == 0 ? 0 : corners.size(); c < count;
         ++c) {
      const auto [cell, weight] = corners[c];
      corners[c].weight *= 1 - std::abs(offset);
      corners.push_back({offset > 0 ? cell + strides_[j] : cell - strides_[j],
                         weight * std::abs(offset)});
    }
  }
  if (open.empty()) return corners;
  Corners joined;
  uint32_t reached = 0;
  for (uint32_t c = 0; c < corners.size(); ++c) {
    bool beside = c == 0;
    for (uint32_t bit = 1; bit <= c; bit *= 2)
      beside |= (c & bit) != 0 && (reached >> (c - bit) & 1) != 0;
    if (!beside || !(open[corners[c].cell] > 0)) continue;
    reached |= 1U << c;
    joined.push_back(corners[c]);
  }
  return joined;
}

double Grid::Interpolate(std::span<const double> values,
                         const Place& place) const {
  double sum = 0;
  for (const auto [cell, weight] : CornersOf(place))
    sum += weight * values[cell];
  return sum;
}

std::string Grid::CellName(size_t cell) const {
  const Node node = NodeOf(cell);
  return absl::StrCat(
      "[", absl::StrJoin(std::span(node.data(), dimensions_), ", "), "]");
}

std::string Grid::BoxName() const {
  std::string name;
  for (size_t j = 0; j < dimensions_; ++j) {
    absl::StrAppend(&name, j == 0 ? "[" : " by [", origin_[j], ", ",
                    origin_[j] + (shape_[j] - 1) * spacing_[j], "]");
  }
  return name;
}

}  // namespace graphinfo
