#include "core/information/performance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graphinfo {

double BrierOf(std::span<const double> chances, uint32_t label) {
  return std::inner_product(chances.begin(), chances.end(), chances.begin(),
                            1 - 2 * chances[label]);
}

double ErrorOf(std::span<const double> chances, uint32_t label) {
  if (chances[label] < std::ranges::max(chances)) return 1;
  return 1 -
         1 / static_cast<double>(std::ranges::count(chances, chances[label]));
}

Performance Guessing(const Labels& labels) {
  const auto n = static_cast<double>(labels.of_row.size());
  Performance guessing{"class shares", 1, 1, labels.of_row.size()};
  for (const size_t size : labels.Sizes()) {
    guessing.brier -= std::pow(static_cast<double>(size) / n, 2);
    guessing.error =
        std::min(guessing.error, 1 - static_cast<double>(size) / n);
  }
  return guessing;
}

}  // namespace graphinfo
