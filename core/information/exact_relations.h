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

// Enough rows to look at. None may be a copy.
inline constexpr size_t kRelationRows = 1000;

// A column from `first` on that is a smooth function of one other.
absl::StatusOr<std::optional<size_t>> FindCurve(const Points& rows,
                                                size_t first,
                                                const Context& context);

absl::StatusOr<ExactRelations> FindExactRelations(const Points& rows,
                                                  const Variables& variables,
                                                  const Context& context);

}  // namespace graphinfo
