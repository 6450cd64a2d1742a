#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// The distinct values of one column. Values that differ only by arithmetic
// noise, as 0.1 + 0.2 and 0.3 do, are one level, and so are a short decimal
// and its rounding to single precision.
struct Levels {
  size_t size() const { return values.size(); }
  bool has_ties() const { return values.size() < of_row.size(); }
  double Median() const;

  // For each level, the width of the cell that it was rounded from: the least
  // gap between the levels near it. That is the step of a rounded column, also
  // after a smooth transform, and far below the usual gap of a continuous one.
  std::vector<double> Steps() const;

  // The standard deviation once unusually wide gaps are closed, so that
  // neither outliers nor the distance between clusters count as spread.
  double Spread() const;

  std::vector<double> values;  // Ascending.
  std::vector<uint32_t> counts;
  Buffer<uint32_t> of_row;
};

absl::StatusOr<Levels> FindLevels(const Points& x, size_t column,
                                  const Context& context);
absl::StatusOr<std::vector<Levels>> FindAllLevels(const Points& x,
                                                  const Context& context);

// Takes the median off each column, and divides it by its Spread().
absl::Status Standardize(Matrix<double>& x, const Context& context);

}  // namespace graphinfo
