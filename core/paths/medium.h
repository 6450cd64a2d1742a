#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/status.h"
#include "core/paths/grid.h"

namespace graphinfo {

// Whether the speeds of two neighbours are too unlike for a smooth medium.
inline bool IsJump(double a, double b) {
  const double least = std::min(a, b);
  return (least > 0) & (std::max(a, b) > 1.5 * least);
}

// Speeds on a grid: finite, not negative, and 0 in obstacles. It views them.
class Medium {
 public:
  static absl::StatusOr<Medium> Make(const Grid& grid,
                                     std::span<const double> speed,
                                     const Context& context);

  const Grid& grid() const { return grid_; }
  std::span<const double> speed() const { return speed_; }
  double top_speed() const { return top_speed_; }
  // For each cell, a bit for each axis along which the speed jumps within two
  // cells. A second-order difference would carry the far side across. Empty if
  // there is no jump.
  std::span<const uint8_t> jumps() const { return jumps_; }

 private:
  Medium(const Grid& grid, std::span<const double> speed)
      : grid_(grid), speed_(speed) {}
  absl::Status MarkJumps(size_t axis, const Context& context);

  Grid grid_;
  std::span<const double> speed_;
  Buffer<uint8_t> jumps_;
  double top_speed_ = 0;
};

}  // namespace graphinfo
