#include "core/information/mst_constant.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "core/base/special.h"

namespace graphinfo {
namespace {

// The constant less that of an exponential t, at s = 0, 1/4, ..., 1. What is
// left is smooth enough to interpolate.
struct Row {
  size_t dimensions;
  std::array<double, 5> excess;
};

constexpr Row kRows[] = {
#include "core/information/mst_constant_table.inc"
};

// Lagrange interpolation.
double ExcessAt(const Row& row, double s) {
  double sum = 0;
  for (int i = 0; i < 5; ++i) {
    double term = row.excess[i];
    for (int j = 0; j < 5; ++j) {
      if (j != i) term *= (4 * s - j) / (i - j);
    }
    sum += term;
  }
  return sum;
}

}  // namespace

double MstVolumeConstant(size_t dimensions, double s) {
  // The last row stands for all higher d, where the law of t has settled.
  const size_t d = std::min(dimensions, std::rbegin(kRows)->dimensions);
  const Row* above =
      std::find_if(std::begin(kRows), std::end(kRows),
                   [d](const Row& row) { return row.dimensions >= d; });
  double excess = ExcessAt(*above, s);
  if (above->dimensions > d) {
    const Row* below = above - 1;
    excess = std::lerp(
        ExcessAt(*below, s), excess,
        static_cast<double>(d - below->dimensions) /
            static_cast<double>(above->dimensions - below->dimensions));
  }
  return excess + LogGammaSlope(1, s);
}

}  // namespace graphinfo
