#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/status.h"
#include "core/information/levels.h"

namespace graphinfo {

// Ranks would hide that a few groups of values stand well apart. For each
// column, these are the levels that have such a gap below them. There are none
// if they would cut the table into small cells, as a factorial design's do,
// since every ball would then reach across one.
absl::StatusOr<std::vector<std::vector<size_t>>> FindBreaks(
    std::span<const Levels> columns, std::span<const uint32_t> rows,
    const Context& context);

// For each level, the normal quantile of its middle rank among `rows`, with a
// gap at each break. Levels are at least 2 / rows.size() apart.
absl::StatusOr<std::vector<double>> RankScores(const Levels& levels,
                                               std::span<const size_t> breaks,
                                               std::span<const uint32_t> rows,
                                               const Context& context);

}  // namespace graphinfo
