#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"

// Splitting delimited text into fields, and reading a field as a number.

namespace graphinfo {

// The delimiter that stands for any run of spaces and tabs.
inline constexpr char kWhitespace = ' ';

struct Record {
  size_t line = 0;  // Where it starts, from 1.
  bool starts_quoted = false;
  std::vector<std::string> fields;  // Without quotes or outer spaces.
};

// Visits each record that has any text in it, until `visit` returns false.
// Lines before `first_line` are not read.
absl::Status ForEachRecord(std::string_view text, char delimiter,
                           size_t first_line,
                           absl::FunctionRef<bool(const Record&)> visit);

// A finite number that is the whole field, with `decimal` as its point.
std::optional<double> ParseNumber(std::string_view field, char decimal = '.');

// Whether the field is empty or a mark such as NA or NaN.
bool IsMissing(std::string_view field);

}  // namespace graphinfo
