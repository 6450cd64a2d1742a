#pragma once

#include <cstddef>

#include "core/base/context.h"
#include "core/base/status.h"

namespace graphinfo {

// log(mean exp(s v)) / s over v = value(i), and the mean of v at s = 0.
absl::StatusOr<double> LogPowerMean(size_t count, double s,
                                    absl::FunctionRef<double(size_t)> value,
                                    const Context& context);

}  // namespace graphinfo
