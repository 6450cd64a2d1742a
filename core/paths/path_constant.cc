#include "core/paths/path_constant.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/special.h"

namespace graphinfo {
namespace {

constexpr int kFirstDimension = 2;

struct Row {
  double gamma;
  std::array<double, 4> constants;
};
constexpr Row kTable[] = {
#include "core/paths/path_constant_table.inc"
};

}  // namespace

std::optional<double> PathConstant(int dimension, double gamma) {
  if (gamma == 1) return 1;
  // On a line every point is a stop, and the gaps are exponential.
  if (dimension == 1 && gamma < 100) return std::exp(LogGamma(gamma + 1));
  const size_t column = dimension - kFirstDimension;
  const Row* above = std::ranges::lower_bound(kTable, gamma, {}, &Row::gamma);
  if (column >= kTable[0].constants.size() || above == std::end(kTable))
    return std::nullopt;
  // The parabola through the three nearest logs.
  const Row* first =
      std::clamp(above - 1, std::begin(kTable), std::end(kTable) - 3);
  double log = 0;
  for (const Row* row = first; row < first + 3; ++row) {
    double term = std::log(row->constants[column]);
    for (const Row* other = first; other < first + 3; ++other) {
      if (other != row)
        term *= (gamma - other->gamma) / (row->gamma - other->gamma);
    }
    log += term;
  }
  return std::exp(log);
}

}  // namespace graphinfo
