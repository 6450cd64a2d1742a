#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/labels.h"
#include "core/information/levels.h"

namespace graphinfo {

// A table's rows in dictionary order, with equal rows grouped. What is built
// in this order, random numbers included, ignores the order of the input.
struct Ties {
  size_t groups() const { return starts.size() - 1; }
  // The input rows that are equal to one another.
  std::span<const uint32_t> group(size_t g) const {
    return {order.data() + starts[g], starts[g + 1] - starts[g]};
  }
  uint32_t level(size_t g, size_t column) const {
    return columns[column].of_row[order[starts[g]]];
  }
  double value(size_t g, size_t column) const {
    return columns[column].values[level(g, column)];
  }

  // The group of each row.
  Labels Classes() const;
  // Takes the other rows out of the groups. The columns stay whole.
  void Keep(const std::vector<bool>& rows);

  std::vector<Levels> columns;
  Buffer<uint32_t> order;
  std::vector<uint32_t> starts;
};

absl::StatusOr<Ties> FindTies(const Points& x, const Context& context);
absl::StatusOr<Ties> GroupRows(std::vector<Levels> columns,
                               const Context& context);

// Whether two rows seldom agree in the column.
bool IsFine(const Levels& levels);

// How many of a group of equal rows are observations, and not copies.
struct Thinning {
  size_t Kept(size_t size) const {
    return size < atom_size ? 1 : std::max<size_t>(1, size / copies);
  }

  size_t copies = 1;     // The usual number, with the original.
  size_t atom_size = 1;  // A smaller group is one observation.
};

// Rounding repeats a row only where it also fills the cells next to it; copies
// stand alone, and are more than chance would make. But a few rows that recur
// far more than the rest are atoms of the law, such as the zeros of
// zero-inflated data. Rounded rows show that they were copied only if all were,
// equally often.
absl::StatusOr<Thinning> FindThinning(const Ties& ties, const Context& context);

}  // namespace graphinfo
