#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/status.h"
#include "core/information/levels.h"

namespace graphinfo {

// For each level, the normal quantile of its middle rank among `rows`. Ranks
// would hide that a few groups of values stand well apart, so such gaps are
// kept. Levels are at least 2 / rows.size() apart.
absl::StatusOr<std::vector<double>> RankScores(const Levels& levels,
                                               std::span<const uint32_t> rows,
                                               const Context& context);

}  // namespace graphinfo
