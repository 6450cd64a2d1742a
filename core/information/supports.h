#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/levels.h"

namespace graphinfo {

struct Supports {
  // Says how x lies where y cannot, if it does.
  std::string mismatch;
  // The columns that the others do not fix in both samples alike.
  std::vector<size_t> columns;
};

// Looks for a constant, or a linear relation, that one sample keeps and the
// other never meets. With `in_part`, also for an atom of x that y lacks.
// `pooled` is x above y, and `levels` are its columns'.
absl::StatusOr<Supports> CompareSupports(const Points& x, const Points& y,
                                         const Points& pooled,
                                         std::span<const Levels> levels,
                                         bool in_part, const Context& context);

}  // namespace graphinfo
