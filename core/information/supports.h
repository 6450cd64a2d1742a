#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/pooled_sample.h"

namespace graphinfo {

struct Supports {
  // Says how x lies where y cannot, if it does.
  std::string mismatch;
  // The columns that the others do not fix in both samples alike.
  std::vector<size_t> columns;
};

// Looks for a constant, or a linear relation, that one sample keeps and the
// other never meets. With `in_part`, also for many rows of x at a value that y
// skips, or beyond an edge where y stops short. `pooled` is x above y.
absl::StatusOr<Supports> CompareSupports(const Points& x, const Points& y,
                                         const Points& pooled,
                                         const PooledSample& sample,
                                         bool in_part, const Context& context);

}  // namespace graphinfo
