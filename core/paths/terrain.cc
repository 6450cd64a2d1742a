#include "core/paths/terrain.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_join.h"

namespace graphinfo {

absl::Status Terrain::CheckValues(const char* field,
                                  std::span<const double> values,
                                  absl::FunctionRef<bool(size_t)> used,
                                  const Context& context) const {
  size_t bad = values.size();
  RETURN_IF_ERROR(context.SerialEach(values.size(), 0, [&](size_t i) {
    const bool fine =
        values[i] >= 0 && values[i] <= std::numeric_limits<double>::max();
    if (!fine && i < bad && !IsMasked(i) && used(i)) [[unlikely]]
      bad = i;
  }));
  if (bad == values.size()) return absl::OkStatus();
  return Invalid(field, ": cell ", grid_.CellName(bad), " is ",
                 std::isnan(values[bad]) ? "NaN" : absl::StrCat(values[bad]),
                 " (counting from 0); it must be finite and not negative. For "
                 "an obstacle, use 0 or the mask");
}

absl::Status Terrain::SetMask(const std::optional<GridValues>& mask) {
  if (!mask) return absl::OkStatus();
  if (!std::ranges::equal(mask->shape, grid_.shape())) {
    return Invalid("mask: is ", absl::StrJoin(mask->shape, " by "),
                   ", and the grid is ", absl::StrJoin(grid_.shape(), " by "));
  }
  mask_ = mask->values;
  const auto bad = std::ranges::find_if(
      mask_, [](double value) { return std::isnan(value); });
  if (bad == mask_.end()) return absl::OkStatus();
  return Invalid("mask: cell ", grid_.CellName(bad - mask_.begin()),
                 " is NaN; use 0 for an open cell and 1 for an obstacle");
}

absl::Status CheckCellLimit(const Grid& grid, const EikonalOptions& options) {
  if (static_cast<double>(grid.cells()) <= options.max_cells)
    return absl::OkStatus();
  return TooLarge("the grid is ", absl::StrJoin(grid.shape(), " by "),
                  ", and the memory limit allows about ",
                  static_cast<size_t>(options.max_cells),
                  " cells; choose a smaller shape or a wider spacing");
}

double SpeedAt(double density, double gamma, size_t dimensions) {
  const double power = (gamma - 1) / static_cast<double>(dimensions);
  const double speed =
      power == 0.5 ? std::sqrt(density) : std::pow(density, power);
  return density > 0 && speed > 1e-250 ? speed : 0;
}

}  // namespace graphinfo
