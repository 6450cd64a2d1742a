#pragma once

#include <memory>
#include <span>

#include "core/paths/eikonal.h"
#include "core/paths/time_field.h"

namespace graphinfo {

// A domain as the solver needs it: speeds on a plain grid, and the maps between
// that grid and the user's coordinates.
class Terrain {
 public:
  virtual ~Terrain() = default;

  // The user's grid.
  const Grid& grid() const { return grid_; }
  const Grid& solver_grid() const { return solver_grid_; }
  std::span<const double> speed() const { return speed_; }
  // The columns of a point.
  virtual size_t width() const = 0;
  // An error says what is wrong with the point, without naming it.
  virtual absl::StatusOr<Place> Locate(const double* point) const = 0;
  virtual void PointAt(const Place& place, double* point) const = 0;

  // Whether the two grids differ. If so, a node of the user's has a place on
  // the solver's, unless it is outside the domain or in an obstacle.
  virtual bool resampled() const { return false; }
  virtual std::optional<Place> PlaceOfNode(size_t /*cell*/) const { return {}; }

  // From samples: on the user's grid.
  Buffer<double> density;
  std::vector<double> bandwidth;

 protected:
  // Requires finite values that are not negative, in the cells that are `used`.
  absl::Status CheckValues(const char* field, std::span<const double> values,
                           absl::FunctionRef<bool(size_t)> used,
                           const Context& context) const;
  // Checks the mask against the user's grid, and keeps it.
  absl::Status SetMask(const std::optional<GridValues>& mask);
  bool IsMasked(size_t cell) const {
    return !mask_.empty() && mask_[cell] != 0;
  }

  Grid grid_;
  Grid solver_grid_;
  std::span<const double> speed_;
  Buffer<double> own_speed_;
  std::span<const double> mask_;
};

absl::Status CheckCellLimit(const Grid& grid, const EikonalOptions& options);
// The speed at a density; 0 where it is too small to compute with.
double SpeedAt(double density, double gamma, size_t dimensions);

absl::StatusOr<std::unique_ptr<Terrain>> BoxTerrain(
    const EikonalInput& input, const EikonalOptions& options, Context& context);
absl::StatusOr<std::unique_ptr<Terrain>> SimplexTerrain(
    const EikonalInput& input, const EikonalOptions& options, Context& context);

}  // namespace graphinfo
