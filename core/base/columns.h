#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

inline Points NoColumns(const Points& x) { return {nullptr, x.size(), 0}; }

// begin, ..., end - 1.
std::vector<size_t> ColumnRange(size_t begin, size_t end);

absl::StatusOr<Matrix<double>> SelectColumns(const Points& x,
                                             std::span<const size_t> columns,
                                             const Context& context);

// Gather() for long tables, on all threads.
absl::StatusOr<Matrix<double>> Gather(const Points& x,
                                      std::span<const uint32_t> rows,
                                      const Context& context);

// Row i of y becomes that of x times factors[i]. They may be the same table.
absl::Status ScaleRows(std::span<const double> factors, const double* x,
                       size_t width, double* y, const Context& context);

// Tables of the same rows, side by side.
absl::StatusOr<Matrix<double>> Beside(std::initializer_list<Points> tables,
                                      const Context& context);

}  // namespace graphinfo
