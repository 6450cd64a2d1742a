#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "core/base/matrix.h"

namespace graphinfo {

// A basis of broken lines in one column.
class BrokenLines {
 public:
  // About `count` knots, even in the column's normal score so that the tails
  // have some. A column of at most `levels` values has one at each instead.
  BrokenLines(const Points& rows, size_t column, size_t count,
              size_t levels = 0);

  size_t size() const { return knots_.size(); }

  // The piece that holds the value, and how far along it the value is. Needs
  // two knots.
  std::pair<size_t, double> Locate(double value) const;

 private:
  std::vector<double> knots_;
};

}  // namespace graphinfo
