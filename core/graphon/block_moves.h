#pragma once

#include <cstddef>
#include <vector>

#include "core/graphon/block_fit.h"

// Starts with one block more or fewer than a fit has, the most promising first.

namespace graphinfo {

// A block is cut along the spread of its nodes' rows of the embedding, or of
// their edges to the blocks.
std::vector<Assignments> Splits(const BlockData& data,
                                const Matrix<double>& embedding,
                                const BlockFit& fit, size_t count);

std::vector<Assignments> Merges(const BlockData& data, const BlockFit& fit,
                                size_t count);

}  // namespace graphinfo
