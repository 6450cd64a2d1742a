#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/container/inlined_vector.h"
#include "core/base/status.h"

namespace graphinfo {

inline constexpr size_t kMaxGridDimensions = 5;
inline constexpr size_t kMaxGridCells = 1'500'000'000;

// A place on a grid, counted in nodes along each axis, or a point in space.
using Place = std::array<double, kMaxGridDimensions>;
using Node = std::array<int32_t, kMaxGridDimensions>;

// Nodes at origin + index * spacing, in row-major order. A node's cell is the
// space that is nearest to it.
class Grid {
 public:
  // A node around a place, and its share in multilinear interpolation.
  struct Corner {
    uint32_t cell;
    double weight;
  };
  using Corners = absl::InlinedVector<Corner, 8>;

  // `spacing` and `origin` have a value for each axis, or one for all.
  static absl::StatusOr<Grid> Make(std::span<const int32_t> shape,
                                   std::span<const double> spacing,
                                   std::span<const double> origin);

  size_t dimensions() const { return dimensions_; }
  size_t cells() const { return cells_; }
  std::span<const int32_t> shape() const {
    return {shape_.data(), dimensions_};
  }
  std::span<const double> spacing() const {
    return {spacing_.data(), dimensions_};
  }
  std::span<const double> origin() const {
    return {origin_.data(), dimensions_};
  }
  uint32_t stride(size_t axis) const { return strides_[axis]; }

  Node NodeOf(size_t cell) const;
  Place PlaceOf(size_t cell) const;
  // Within rounding of a node, or of halfway between two, it is exactly there.
  Place PlaceAt(const double* point) const;
  Place PointAt(const Place& place) const;
  bool Contains(const Place& place) const;
  Place Clamped(Place place) const;
  double Distance(const Place& a, const Place& b) const;

  // For places that the grid contains.
  uint32_t NearestCell(const Place& place) const;
  // Those with some weight, the nearest first. With `open`, which is positive
  // outside obstacles, only those that steps along the axes join to the
  // nearest.
  Corners CornersOf(const Place& place,
                    std::span<const double> open = {}) const;
  double Interpolate(std::span<const double> values, const Place& place) const;

  // "[3, 17]"
  std::string CellName(size_t cell) const;
  // "[0, 1] by [2, 5]"
  std::string BoxName() const;

 private:
  size_t dimensions_ = 0;
  size_t cells_ = 1;
  Node shape_{};
  Place spacing_{};
  Place origin_{};
  std::array<uint32_t, kMaxGridDimensions> strides_{};
};

}  // namespace graphinfo
