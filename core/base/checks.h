#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// Rows are indexed by 32 bits, with room to pool two samples.
inline constexpr size_t kMaxRows = 1'000'000'000;
// The rounding bounds of the search kernels hold up to here.
inline constexpr size_t kMaxColumns = 1'000'000;

// Beside a larger value, the squares of ordinary distances would underflow.
inline constexpr double kMaxMagnitude = 1e280;

// `column "depth"`, or `column 2` where columns have no names.
std::string ColumnName(const Points& x, size_t column);

// Requires at least `min_rows` rows, a column, and values within
// kMaxMagnitude. Returns the largest absolute value.
absl::StatusOr<double> CheckPoints(const Points& x, size_t min_rows,
                                   const Context& context);

// Requires the same columns, in the same order where both have names.
absl::Status CheckSameColumns(const Points& x, const Points& y);

// CheckPoints for other columns of the observations in x.
absl::Status CheckObservations(const Points& x, const Points& others,
                               const Context& context);

absl::Status CheckBetween(const char* field, int64_t value, int64_t lowest,
                          int64_t highest);
// One or more values in that range, each above the last.
absl::Status CheckAscending(const char* field, std::span<const int> values,
                            int64_t lowest, int64_t highest);
absl::Status CheckFinite(const char* field, double value, double lowest);

// T is float or double.
template <typename T>
bool AllFinite(std::span<const T> values, const Context& context);

}  // namespace graphinfo
