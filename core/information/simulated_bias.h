#pragma once

#include <cstddef>

#include "core/base/context.h"
#include "core/base/status.h"

namespace graphinfo {

struct SimulatedBias {
  double value;
  double variance;  // Of the simulation.
};

// The mean error of a neighbour estimator on samples of `rows` rows.
// error(share, repeat) is its error on one sample of that share of the rows.
//
// Small samples are repeated. In few dimensions a large one is first tried at
// a smaller size; a bias that is faint there falls about as the root of the
// size.
absl::StatusOr<SimulatedBias> SimulateBias(
    size_t rows, size_t columns,
    absl::FunctionRef<absl::StatusOr<double>(double share, size_t repeat)>
        error,
    const Context& context);

inline constexpr size_t kMaxRepeats = 8;

}  // namespace graphinfo
