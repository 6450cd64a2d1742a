#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/status.h"
#include "core/information/ties.h"

namespace graphinfo {

// The rows that are kept, in a random order that does not depend on the order
// given.

absl::StatusOr<std::vector<uint32_t>> RandomRows(const Ties& ties,
                                                 Thinning thinning,
                                                 uint64_t seed,
                                                 const Context& context);

// Warns if fewer rows were kept than given.
void WarnOfCopies(size_t kept, size_t given, Context& context);

// Those rows as they were before they were recorded: each tied value is spread
// over its rounding step, or where ties lie on no grid, over a run of their
// neighbours. Columns may be shifted.
absl::StatusOr<Matrix<double>> Dithered(std::span<const Levels> columns,
                                        std::span<const uint32_t> rows,
                                        uint64_t seed, const Context& context);

// Warns if Dithered() changes `rows` rows of these columns.
void WarnOfRounding(std::span<const Levels> columns, size_t rows,
                    Context& context);

// A column in even steps, none repeated, is too regular for a sample. Moves its
// levels to those of a uniform sample, and returns whether it did.
bool Unevened(Levels& levels, RandomStream random);

// The level, if any, that an otherwise continuous column takes again and again.
// `observations` counts the rows that are not copies.
std::optional<size_t> FindAtom(const Levels& levels, size_t observations);

// The first column that is an affine function of those before it. Wild rows
// are left out, since beside one the others round to nothing.
absl::StatusOr<std::optional<size_t>> FindDependentColumn(
    const Points& x, const Context& context);

}  // namespace graphinfo
