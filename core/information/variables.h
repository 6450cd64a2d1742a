#pragma once

#include <cstddef>
#include <vector>

#include "core/base/columns.h"

namespace graphinfo {

// Which columns of one table are the variables of I(x; y | given). They stand
// in the order given, x, y.
struct Variables {
  size_t given = 0;
  size_t x = 0;
  size_t y = 0;

  size_t first_y() const { return given + x; }
  size_t all() const { return given + x + y; }
  std::vector<size_t> Given() const { return ColumnRange(0, given); }
  std::vector<size_t> GivenAndX() const { return ColumnRange(0, first_y()); }
  std::vector<size_t> GivenAndY() const {
    std::vector<size_t> columns = Given();
    for (size_t j = first_y(); j < all(); ++j) columns.push_back(j);
    return columns;
  }
};

}  // namespace graphinfo
