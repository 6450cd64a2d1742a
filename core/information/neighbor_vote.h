#pragma once

#include <cstdint>
#include <span>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/labels.h"
#include "core/information/performance.h"

namespace graphinfo {

// The best vote among the 1, 3, 7, ... nearest others of each of `rows`, up to
// `voters`.
absl::StatusOr<Performance> NeighborVote(const Points& x, const Labels& labels,
                                         std::span<const uint32_t> rows,
                                         size_t voters, const Context& context);

}  // namespace graphinfo
