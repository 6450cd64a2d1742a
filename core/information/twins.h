#pragma once

#include <cstdint>
#include <span>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/ties.h"

namespace graphinfo {

// Two classes may be the same subjects in the same order, such as before and
// after. A row whose twin is among its nearest neighbours then hides their
// difference. If many do, this leaves in `ties` one row of each pair, which
// makes two independent samples, and warns.
absl::Status DropTwins(Ties& ties, std::span<const uint32_t> classes,
                       uint64_t seed, Context& context);

// The same for twins in any order, of which some may be missing. They are each
// other's nearest in the ranks within their classes, which a shift leaves
// alone. `points` has a row for each group of `ties`. Returns whether it found
// them.
absl::StatusOr<bool> DropStrayTwins(Ties& ties, const Points& points,
                                    std::span<const uint32_t> classes,
                                    uint64_t seed, Context& context);

}  // namespace graphinfo
