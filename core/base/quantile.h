#pragma once

#include <algorithm>
#include <cstddef>
#include <ranges>

namespace graphinfo {

// The value with that share of the others below it. Reorders them.
auto Quantile(std::ranges::random_access_range auto& values, double share) {
  const auto at = std::ranges::begin(values) +
                  static_cast<ptrdiff_t>(
                      share * static_cast<double>(std::ranges::size(values)));
  std::ranges::nth_element(values, at);
  return *at;
}

}  // namespace graphinfo
