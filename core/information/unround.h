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
// may be shifted. Warns of what it did.
absl::StatusOr<Matrix<double>> Unrounded(const Ties& ties, bool copies,
                                         uint64_t seed, Context& context);

// The level, if any, that an otherwise continuous column takes again and again.
// `observations` counts the rows that are not copies.
std::optional<size_t> FindAtom(const Levels& levels, size_t observations);

// The first column that is an affine function of those before it. Wild rows
// are left out, since beside one the others round to nothing.
absl::StatusOr<std::optional<size_t>> FindDependentColumn(
    const Points& x, const Ties& ties, const Context& context);

}  // namespace graphinfo
