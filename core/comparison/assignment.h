#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// A different one of the first `columns` for each row, at the least total cost,
// by shortest augmenting paths (Jonker and Volgenant). The table is padded to
// PaddedWidth(columns), and has no more rows than columns.
absl::StatusOr<std::vector<uint32_t>> Assign(const Matrix<float>& costs,
                                             size_t columns,
                                             const Context& context);

}  // namespace graphinfo
