#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/io/records.h"
#include "client/io/table_layout.h"
#include "core/base/status.h"
#include "proto/arrays.h"

namespace graphinfo {

// A table in delimited text. Errors name the line and the column.
class Table {
 public:
  static absl::StatusOr<Table> Parse(std::string text,
                                     std::optional<bool> header);

  const TableLayout& layout() const { return layout_; }

  // With `whole_file`, the columns taken for blank must stay so.
  absl::StatusOr<v1::Array> Numbers(std::span<const size_t> columns,
                                    bool whole_file) const;
  // Numbers if every cell is one, so that 1 and 1.0 are a class; or else text.
  absl::StatusOr<v1::Array> Labels(size_t column) const;

 private:
  absl::Status ForEachRow(
      absl::FunctionRef<absl::Status(const Record&)> visit) const;
  absl::Status BadCell(const Record& row, size_t column,
                       const std::string& advice) const;

  std::string text_;
  TableLayout layout_;
};

// `"depth"`, or the position from 0 where there is no name.
std::string ColumnLabel(std::span<const std::string> names, size_t column);

}  // namespace graphinfo
