#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/variables.h"

namespace graphinfo {

// Continuous columns that are functions of others: linear in any, or smooth in
// one.
struct ExactRelations {
  // Those that `given`, and the rest of their own variable, fix.
  std::vector<size_t> redundant;
  // One that the other variable fixes, which makes the information infinite.
  std::optional<size_t> shared;
};

// A thousand rows, none of them copies, are enough.
absl::StatusOr<ExactRelations> FindExactRelations(const Points& rows,
                                                  const Variables& variables,
                                                  const Context& context);

}  // namespace graphinfo
