#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>

namespace graphinfo {

// Of the least-squares line through (log x, log y). Nothing unless all are
// positive and the x differ.
inline std::optional<double> LogSlope(std::span<const double> x,
                                      std::span<const double> y) {
  double mean = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    if (!(x[i] > 0 && y[i] > 0)) return std::nullopt;
    mean += std::log(x[i]) / static_cast<double>(x.size());
  }
  double spread = 0;
  double product = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    const double gap = std::log(x[i]) - mean;
    spread += gap * gap;
    product += gap * std::log(y[i]);
  }
  return spread > 1e-20 ? std::optional(product / spread) : std::nullopt;
}

}  // namespace graphinfo
