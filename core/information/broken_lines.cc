#include "core/information/broken_lines.h"

#include <algorithm>

#include "core/base/order.h"
#include "core/base/special.h"

namespace graphinfo {

BrokenLines::BrokenLines(const Points& rows, size_t column, size_t count,
                         size_t levels) {
  std::vector<double> values(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) values[i] = rows(i, column);
  Sort(values);
  std::ranges::unique_copy(values, std::back_inserter(knots_));
  if (knots_.size() <= levels) return;
  const auto n = static_cast<double>(rows.size());
  const double reach = -NormalQuantile(5 / (n + 10));
  knots_ = {values.front(), values.back()};
  for (size_t k = 0; k < count && count > 1; ++k) {
    const double along =
        2 * static_cast<double>(k) / static_cast<double>(count - 1) - 1;
    knots_.push_back(values[static_cast<size_t>(n * NormalCdf(reach * along))]);
  }
  std::ranges::sort(knots_);
  knots_.erase(std::unique(knots_.begin(), knots_.end()), knots_.end());
}

std::pair<size_t, double> BrokenLines::Locate(double value) const {
  size_t piece = 0;
  for (size_t left = knots_.size() - 1; left > 1; left -= left / 2)
    piece += left / 2 * static_cast<size_t>(knots_[piece + left / 2] <= value);
  return {piece, (value - knots_[piece]) / (knots_[piece + 1] - knots_[piece])};
}

}  // namespace graphinfo
