#include "proto/csv.h"

#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace graphinfo {

std::string CsvCell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text = absl::StrCat("'", text);
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

std::string CellText(const v1::Column& column, int row, bool exact) {
  if (column.type() == v1::COLUMN_TYPE_TEXT) return column.texts(row);
  const double value = column.numbers(row);
  if (std::isnan(value)) return "";
  if (column.type() == v1::COLUMN_TYPE_BOOLEAN)
    return value != 0 ? "true" : "false";
  if (column.type() == v1::COLUMN_TYPE_INTEGER)
    return absl::StrCat(static_cast<int64_t>(value));
  if (!exact) return absl::StrFormat("%.6g", value);
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), value).ptr};
}

std::string CsvOf(const v1::Table& table, bool with_header) {
  std::string text;
  for (int row = with_header ? -1 : 0; row < RowsOf(table); ++row) {
    for (const v1::Column& column : table.columns()) {
      text += row < 0 ? CsvCell(column.name())
              : column.type() == v1::COLUMN_TYPE_TEXT
                  ? CsvCell(column.texts(row))
                  : CellText(column, row, true);
      text += ',';
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace graphinfo
