#include "client/io/table.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace graphinfo {

std::string ColumnLabel(std::span<const std::string> names, size_t column) {
  return names.empty() || names[column].empty()
             ? absl::StrCat(column)
             : absl::StrCat("\"", names[column], "\"");
}

absl::StatusOr<Table> Table::Parse(std::string text,
                                   std::optional<bool> header) {
  Table table;
  ASSIGN_OR_RETURN(table.layout_, FindLayout(text, header));
  table.text_ = std::move(text);
  return table;
}

absl::Status Table::ForEachRow(
    absl::FunctionRef<absl::Status(const Record&)> visit) const {
  const size_t width = layout_.kinds.size();
  absl::Status status;
  RETURN_IF_ERROR(ForEachRecord(
      text_, layout_.delimiter, layout_.first_line, [&](const Record& row) {
        const bool fits = row.fields.size() == width;
        // A row of data may start with a label such as "#1".
        if (IsComment(row.fields) && (!fits || row.fields[0].starts_with("# ")))
          return true;
        status = fits ? visit(row)
                      : Invalid("line ", row.line, " has ", row.fields.size(),
                                row.fields.size() == 1 ? " field" : " fields",
                                ", but the table has ", width,
                                width == 1 ? " column" : " columns");
        return status.ok();
      }));
  return status;
}

absl::Status Table::BadCell(const Record& row, size_t column,
                            const std::string& advice) const {
  const std::string& cell = row.fields[column];
  const std::string place = absl::StrCat(
      "line ", row.line, ", column ", ColumnLabel(layout_.names, column),
      " is ", cell.empty() ? "empty" : absl::StrCat("\"", cell, "\""));
  if (IsMissing(cell))
    return Invalid(place, "; fill it in or leave the row out");
  return Invalid(place, advice);
}

absl::StatusOr<v1::Array> Table::Numbers(std::span<const size_t> columns,
                                         bool whole_file) const {
  std::string bytes;
  int32_t rows = 0;
  RETURN_IF_ERROR(ForEachRow([&](const Record& row) {
    for (size_t j = 0; whole_file && j < layout_.kinds.size(); ++j) {
      if (layout_.kinds[j] == ColumnKind::kBlank && !row.fields[j].empty()) {
        return BadCell(row, j, ", in a column that was empty until then");
      }
    }
    for (const size_t j : columns) {
      const std::optional<double> value =
          ParseNumber(row.fields[j], layout_.decimal);
      if (!value) {
        return BadCell(
            row, j,
            absl::StrCat(
                ", which is not a finite number with a decimal ",
                layout_.decimal == ',' ? "comma" : "point",
                rows == 0 && layout_.names.empty()
                    ? "; if this line names the columns, pass --header"
                    : "; correct it, or choose columns as in FILE:a,b"));
      }
      bytes.append(reinterpret_cast<const char*>(&*value), sizeof(double));
    }
    ++rows;
    return absl::OkStatus();
  }));
  v1::Layout shape;
  shape.set_dtype(v1::DATA_TYPE_FLOAT64);
  shape.add_shape(rows);
  shape.add_shape(static_cast<int32_t>(columns.size()));
  v1::Array array = RawArray(shape, std::move(bytes));
  if (!layout_.names.empty()) {
    for (const size_t j : columns) array.add_column_names(layout_.names[j]);
  }
  return array;
}

absl::StatusOr<v1::Array> Table::Labels(size_t column) const {
  v1::Array texts;
  v1::Array numbers;
  RETURN_IF_ERROR(ForEachRow([&](const Record& row) {
    const std::string& cell = row.fields[column];
    // "-" and "?" may be classes.
    if (IsMissing(cell) && cell.size() != 1) return BadCell(row, column, "");
    texts.add_strings(cell);
    const std::optional<double> value = ParseNumber(cell, layout_.decimal);
    if (value && std::abs(*value) < 0x1p53) numbers.add_values(*value);
    return absl::OkStatus();
  }));
  v1::Array& labels =
      numbers.values_size() == texts.strings_size() ? numbers : texts;
  labels.add_shape(texts.strings_size());
  return std::move(labels);
}

}  // namespace graphinfo
