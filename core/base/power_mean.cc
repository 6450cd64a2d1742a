#include "core/base/power_mean.h"

#include <algorithm>
#include <cmath>

#include "core/base/buffer.h"

namespace graphinfo {

absl::StatusOr<double> LogPowerMean(size_t count, double s,
                                    absl::FunctionRef<double(size_t)> value,
                                    const Context& context) {
  const auto n = static_cast<double>(count);
  double mean = 0;
  if (s == 0) {
    mean = context.Sum(count, value) / n;
  } else {
    Buffer<double> powers(count);
    RETURN_IF_ERROR(context.ParallelEach(
        count, 4, [&](size_t i) { powers[i] = s * value(i); }));
    const double top = *std::max_element(powers.begin(), powers.end());
    if (std::isinf(top)) return top / s;
    const double sum = context.Sum(
        count, [&](size_t i) { return std::expm1(powers[i] - top); });
    mean = (top + std::log1p(sum / n)) / s;
  }
  RETURN_IF_ERROR(context.status());
  return mean;
}

}  // namespace graphinfo
