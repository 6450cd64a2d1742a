#pragma once

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// Takes off each column of `targets` its least squares fit by a curve in each
// column of `given` and, with rows enough, by their products in pairs and by
// waves in random directions; and by its jumps (jumps.h), where they clearly
// help. The columns of `given` should be centred, with spreads near 1. Only the
// first rows are fitted.
absl::Status RegressOut(const Points& given, Matrix<double>& targets,
                        uint64_t seed, const Context& context);

// That fit itself, with so few terms that a row's own target hardly shows in
// it. It has no columns if the rows are too few.
absl::StatusOr<Matrix<double>> StiffFit(const Points& given,
                                        const Points& targets, uint64_t seed,
                                        const Context& context);

}  // namespace graphinfo
