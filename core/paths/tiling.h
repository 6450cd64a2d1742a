#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/context.h"
#include "core/paths/grid.h"

namespace graphinfo {

// A layout of a grid's cells in small tiles, so that a front, which crosses
// every row, touches few cache lines and pages. A cell's slot is the sum of a
// term for each axis.
class Tiling {
 public:
  explicit Tiling(const Grid& grid);

  // Up to a fifth more than the cells.
  size_t slots() const { return slots_; }
  uint32_t term(size_t axis, int32_t index) const {
    return terms_[axis][index];
  }
  uint32_t SlotOf(size_t cell) const;

  // Calls body(cell, slot) for each cell, on all threads.
  template <typename Body>
  absl::Status ForEach(const Context& context, Body body) const {
    const std::vector<uint32_t>& along = terms_[grid_.dimensions() - 1];
    const size_t rows = grid_.cells() / along.size();
    return context.ParallelEach(rows, along.size(), [&](size_t row) {
      const size_t first = row * along.size();
      const uint32_t start = SlotOf(first);
      for (size_t i = 0; i < along.size(); ++i)
        body(first + i, start + along[i]);
    });
  }

 private:
  const Grid& grid_;
  size_t slots_ = 1;
  std::array<std::vector<uint32_t>, kMaxGridDimensions> terms_;
};

}  // namespace graphinfo
