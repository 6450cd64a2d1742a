#pragma once

#include <cmath>

namespace graphinfo {

// The share to keep of a correction that chance alone would make about as
// large as `noise`: none of a smaller one, and nearly all of one well above it
// (Breiman's garrote).
inline double Trust(double correction, double noise) {
  return std::abs(correction) > noise ? 1 - std::pow(noise / correction, 2) : 0;
}

}  // namespace graphinfo
