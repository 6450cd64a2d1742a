#pragma once

#include <cstddef>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/variables.h"

namespace graphinfo {

// The most correlated linear combinations of x and of y (Hotelling): up to
// `count` of x, then as many of y. There can be no `given`.
absl::StatusOr<Matrix<double>> CanonicalVariates(const Points& table,
                                                 const Variables& variables,
                                                 size_t count,
                                                 const Context& context);

}  // namespace graphinfo
