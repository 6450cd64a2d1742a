#pragma once

#include <cstdint>
#include <span>

#include "core/base/context.h"
#include "core/base/status.h"
#include "core/information/ties.h"

namespace graphinfo {

// Replicates of one subject are each other's nearest neighbours, which fakes
// dependence as copies do. Where a table has them, this leaves one row of each
// subject in `ties`, and warns. `classes` has that of each row, or is empty.
// It starts with DropTwins().
//
// With r_j the distance to a row's j-th neighbour, and a density in m
// dimensions, each j m log(r_(j+1) / r_j) is a standard exponential. Replicates
// put a jump after the last of them, which shows if their noise is well below
// the distance to other subjects.
absl::Status DropReplicates(Ties& ties, std::span<const uint32_t> classes,
                            uint64_t seed, Context& context);

}  // namespace graphinfo
