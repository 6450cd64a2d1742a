#pragma once

#include <optional>

namespace graphinfo {

// C(d, gamma): the cost of a long path, for each unit of distance, through
// Poisson points of unit density. Exact for d = 1 and for gamma = 1. Otherwise
// it is interpolated in a simulated table, and unknown beyond that.
std::optional<double> PathConstant(int dimension, double gamma);

}  // namespace graphinfo
