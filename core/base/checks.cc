#include "core/base/checks.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <vector>

namespace graphinfo {
namespace {

// NaN if any value is. Magnitudes order as their bits do, with NaN on top.
double LargestMagnitude(const double* values, size_t count) {
  uint64_t largest = 0;
  for (size_t i = 0; i < count; ++i) {
    largest = std::max(largest, std::bit_cast<uint64_t>(values[i]) << 1);
  }
  return std::bit_cast<double>(largest >> 1);
}

absl::Status NameFirstBadValue(const Points& x, size_t from) {
  const double* values = x.row(0);
  while (std::abs(values[from]) <= kMaxMagnitude) ++from;
  const double value = values[from];
  const std::string what = std::isnan(value)   ? "NaN"
                           : std::isinf(value) ? "infinite"
                                               : absl::StrCat(value);
  return Invalid(
      x.name(), ": row ", from / x.dimensions(), ", ",
      ColumnName(x, from % x.dimensions()), " is ", what,
      " (counting from 0); every value must be a finite number",
      std::isfinite(value) ? absl::StrCat(" within ", kMaxMagnitude) : "",
      ", so fill it in or leave the row out");
}

}  // namespace

std::string ColumnName(const Points& x, size_t column) {
  if (x.column_names().empty()) return absl::StrCat("column ", column);
  return absl::StrCat("column \"", x.column_names()[column], "\"");
}

absl::StatusOr<double> CheckPoints(const Points& x, size_t min_rows,
                                   const Context& context) {
  if (x.size() < min_rows) {
    return Invalid(x.name(), ": has ", x.size(),
                   x.size() == 1 ? " row" : " rows", "; at least ", min_rows,
                   min_rows == 1 ? " is" : " are", " needed");
  }
  if (x.dimensions() == 0) return Invalid(x.name(), ": has no columns");
  if (x.size() > kMaxRows || x.dimensions() > kMaxColumns) {
    return TooLarge(x.name(), ": is ", x.size(), " by ", x.dimensions(),
                    "; the limit is ", kMaxRows, " rows and ", kMaxColumns,
                    " columns");
  }
  constexpr size_t kGrain = Context::kLightGrain;
  const size_t count = x.size() * x.dimensions();
  std::vector<double> largest(count / kGrain + 1);
  RETURN_IF_ERROR(
      context.ParallelFor(count, kGrain, [&](size_t begin, size_t end) {
        largest[begin / kGrain] =
            LargestMagnitude(x.row(0) + begin, end - begin);
      }));
  for (size_t part = 0; part < largest.size(); ++part) {
    if (!(largest[part] <= kMaxMagnitude)) {
      return NameFirstBadValue(x, part * kGrain);
    }
  }
  return *std::max_element(largest.begin(), largest.end());
}

absl::Status CheckSameColumns(const Points& x, const Points& y) {
  if (x.dimensions() != y.dimensions()) {
    return Invalid(y.name(), ": has ", y.dimensions(), " columns, but ",
                   x.name(), " has ", x.dimensions(),
                   "; both must have the same columns");
  }
  // Different names may be meant (before, after); a moved name never is.
  const auto names = x.column_names();
  for (size_t j = 0; j < y.column_names().size() && !names.empty(); ++j) {
    const std::string& name = y.column_names()[j];
    if (name == names[j]) continue;
    const auto match = std::find(names.begin(), names.end(), name);
    if (match == names.end()) continue;
    return Invalid(y.name(), ": ", ColumnName(y, j), " is at position ", j,
                   ", but at position ", match - names.begin(), " in ",
                   x.name(), "; give the columns in the same order");
  }
  return absl::OkStatus();
}

absl::Status CheckObservations(const Points& x, const Points& others,
                               const Context& context) {
  if (others.size() != x.size()) {
    return Invalid(others.name(), ": has ", others.size(), " rows, but ",
                   x.name(), " has ", x.size(),
                   "; both must describe the same observations");
  }
  return CheckPoints(others, 1, context).status();
}

absl::Status CheckBetween(const char* field, int64_t value, int64_t lowest,
                          int64_t highest) {
  if (value >= lowest && value <= highest) return absl::OkStatus();
  return Invalid(field, ": is ", value, "; it must be from ", lowest, " to ",
                 highest);
}

absl::Status CheckAscending(const char* field, std::span<const int> values,
                            int64_t lowest, int64_t highest) {
  if (values.empty()) return Invalid(field, ": is missing");
  for (size_t i = 0; i < values.size(); ++i) {
    RETURN_IF_ERROR(CheckBetween(field, values[i], lowest, highest));
    if (i > 0 && values[i] <= values[i - 1])
      return Invalid(field, ": has ", values[i], " after ", values[i - 1],
                     "; each must be above the last");
  }
  return absl::OkStatus();
}

template <typename T>
bool AllFinite(std::span<const T> values, const Context& context) {
  std::atomic<bool> finite = true;
  context
      .ParallelFor(values.size(), 8 * Context::kLightGrain,
                   [&](size_t begin, size_t end) {
                     int bad = 0;
                     for (const T value : values.subspan(begin, end - begin))
                       bad |= value * 0 != 0 ? 1 : 0;
                     if (bad != 0) finite = false;
                   })
      .IgnoreError();
  return finite;
}

template bool AllFinite(std::span<const float>, const Context&);
template bool AllFinite(std::span<const double>, const Context&);

absl::Status CheckFinite(const char* field, double value, double lowest) {
  if (std::isfinite(value) && value >= lowest) return absl::OkStatus();
  return Invalid(field, ": is ", value, "; it must be finite and at least ",
                 lowest);
}

}  // namespace graphinfo
