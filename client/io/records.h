#pragma once

#include <cstddef>
#include <functional>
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
  // Without quotes or outer spaces. They last for one visit.
  std::vector<std::string_view> fields;
};

struct LineRange {
  size_t first = 1;   // The number of the text's first line.
  size_t wanted = 1;  // Lines before this one are not read.
};

// Visits each record that has any text in it, until `visit` returns false.
// `shortcut` sees each record's line first, and returns whether it dealt with
// it.
absl::Status ForEachRecord(
    std::string_view text, char delimiter, LineRange lines,
    absl::FunctionRef<bool(const Record&)> visit,
    const std::function<bool(std::string_view)>& shortcut = nullptr);

// Whether a record that starts with this field may be a comment.
bool IsComment(std::string_view first_field);

// As a spreadsheet writes them: #N/A, #DIV/0!, #NAME?.
bool IsCellError(std::string_view field);

// A finite number that is the whole field, with `decimal` as its point.
std::optional<double> ParseNumber(std::string_view field, char decimal = '.');

// 1 for "true" and 0 for "false", in any case.
std::optional<double> ParseTruth(std::string_view field);

// Whether the field is empty or a mark such as NA or NaN.
bool IsMissing(std::string_view field);

}  // namespace graphinfo
