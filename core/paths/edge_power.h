#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace graphinfo {

// The cost |u - v|^gamma of an edge, from its squared length in a KdTree.
class EdgePower {
 public:
  // `scale` is the tree's, a power of two.
  EdgePower(double gamma, double scale)
      : half_(gamma / 2), unscale_(1 / scale) {
    const double shift = 1023 + 2 * std::log2(scale);
    for (size_t e = 1; e < of_exponent_.size(); ++e) {
      const double power = std::exp2((static_cast<double>(e) - shift) * half_);
      of_exponent_[e] = std::isnormal(power) || power > 1 ? power : 0;
    }
    for (size_t m = 0; m < kSteps; ++m)
      of_mantissa_[m] =
          std::pow(1 + static_cast<double>(m) / kSteps, half_) * (1 - 1e-9);
  }

  double half_gamma() const { return half_; }

  double Exact(double squared) const {
    const double own = squared * unscale_ * unscale_;
    return half_ == 1 ? own : std::pow(own, half_);
  }

  // At most Exact(), and within gamma / 1000 of it, from two tables.
  double AtLeast(double squared) const {
    const auto bits = std::bit_cast<uint64_t>(squared);
    return of_exponent_[bits >> 52] * of_mantissa_[bits >> 43 & (kSteps - 1)];
  }

 private:
  static constexpr size_t kSteps = 512;

  double half_;
  double unscale_;
  std::array<double, 2048> of_exponent_{};
  std::array<double, kSteps> of_mantissa_{};
};

}  // namespace graphinfo
