#include "core/information/common_grid.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/quantile.h"

namespace graphinfo {
namespace {

// Fewer values are categories.
constexpr size_t kMinGridValues = 5;

double MedianGap(std::span<const double> values) {
  std::vector<double> gaps(values.size() - 1);
  for (size_t i = 0; i < gaps.size(); ++i) gaps[i] = values[i + 1] - values[i];
  return Quantile(gaps, 0.5);
}

// The share of the values that are not whole steps from `origin`.
double OffGrid(std::span<const double> values, double origin, double step) {
  return static_cast<double>(std::ranges::count_if(
             values,
             [&](double value) {
               return std::abs(std::remainder(value - origin, step)) >
                      0.02 * step;
             })) /
         static_cast<double>(values.size());
}

void RoundTo(double origin, double step, Levels& column) {
  std::vector<uint32_t> merged(column.size());
  std::vector<double> values;
  std::vector<uint32_t> counts;
  for (size_t level = 0; level < column.size(); ++level) {
    // Values halfway all go one way, so each cell gets as many.
    const double value =
        origin +
        step * std::floor((column.values[level] - origin) / step + 0.501);
    if (values.empty() || value > values.back()) {
      values.push_back(value);
      counts.push_back(0);
    }
    counts.back() += column.counts[level];
    merged[level] = values.size() - 1;
  }
  for (uint32_t& level : column.of_row) level = merged[level];
  column.values = std::move(values);
  column.counts = std::move(counts);
}

}  // namespace

bool RoundAlike(const Labels& samples, Levels& column) {
  if (!column.has_ties()) return false;
  std::vector<std::array<bool, 2>> seen(column.size());
  for (size_t i = 0; i < column.of_row.size(); ++i)
    seen[column.of_row[i]][samples.of_row[i]] = true;
  std::array<std::vector<double>, 2> values;
  for (size_t level = 0; level < column.size(); ++level) {
    for (size_t own = 0; own < 2; ++own) {
      if (seen[level][own]) values[own].push_back(column.values[level]);
    }
  }
  if (std::min(values[0].size(), values[1].size()) < kMinGridValues)
    return false;
  const double gaps[] = {MedianGap(values[0]), MedianGap(values[1])};
  const size_t coarse = gaps[0] > gaps[1] ? 0 : 1;
  const double step = gaps[coarse];
  const double origin = values[coarse][values[coarse].size() / 2];
  if (gaps[1 - coarse] > 0.75 * step ||
      OffGrid(values[coarse], origin, step) > 0 ||
      OffGrid(values[1 - coarse], origin, step) < 0.3)
    return false;
  RoundTo(origin, step, column);
  return true;
}

}  // namespace graphinfo
