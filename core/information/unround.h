#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/ties.h"

namespace graphinfo {

// The rows of x in a random order that does not depend on the order given.
absl::StatusOr<Matrix<double>> ShuffledRows(const Points& x, const Ties& ties,
                                            uint64_t seed,
                                            const Context& context);

// The same for the sample as it was before it was recorded: each copied row
// counts once, and each tied value is spread over its rounding step. Columns
// are centred. Warns of what it did.
absl::StatusOr<Matrix<double>> Unrounded(const Points& x, const Ties& ties,
                                         uint64_t seed, Context& context);

// The level, if any, that an otherwise continuous column takes again and again.
std::optional<size_t> FindAtom(const Ties& ties, size_t column);

}  // namespace graphinfo
