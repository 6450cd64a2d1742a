#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/random.h"

// Starts for the fits, from rows that describe the nodes. Each looks at the
// first `columns` of x, on this thread.

namespace graphinfo {

using Assignments = std::vector<uint32_t>;

// Some clusters may be empty.
Assignments KMeans(const Matrix<double>& x, size_t columns, size_t clusters,
                   RandomStream random);

// Where each of the rows lies along the direction in which they spread most,
// from their mean.
std::vector<double> PrincipalScores(const Matrix<double>& x, size_t columns,
                                    std::span<const uint32_t> rows);

// An order in which like rows are together, and `trend` rises on the whole.
std::vector<uint32_t> Seriate(const Matrix<double>& x,
                              std::span<const double> trend);

}  // namespace graphinfo
