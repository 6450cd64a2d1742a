#pragma once

#include <cstdint>
#include <span>

#include "core/base/context.h"
#include "core/base/status.h"
#include "core/information/ties.h"

namespace graphinfo {

// Two classes may be the same subjects in the same order, such as before and
// after. A row whose twin is among its nearest neighbours then hides their
// difference. If many do, this leaves in `ties` one row of each pair, which
// makes two independent samples, and warns.
absl::Status DropTwins(Ties& ties, std::span<const uint32_t> classes,
                       uint64_t seed, Context& context);

}  // namespace graphinfo
