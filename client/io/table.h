#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/io/table_layout.h"
#include "client/io/text.h"
#include "core/base/status.h"
#include "proto/arrays.h"

namespace graphinfo {

// The columns that make one array.
struct ColumnChoice {
  std::string place;  // Begins each message about them.
  std::vector<size_t> columns;
  // Labels are numbers if every cell is one, so that 1 and 1.0 are a class.
  bool labels = false;
  // If so, the columns taken for blank must stay so.
  bool whole_file = false;
  // Labels that stay as they are written, so 007 is not 7 and NA is a name.
  bool verbatim = false;
  // For NodeColumns: columns of text are welcome among the numbers.
  bool categories = false;
};

// A missing value that is kept is NaN, or an empty label. A row of nothing but
// empty cells is passed over, but for kKeepRows.
enum class Missing { kRefuse, kKeep, kKeepRows };

// A table in delimited text. Errors name the line and the column.
class Table {
 public:
  // Reads only enough to find the layout.
  static absl::StatusOr<Table> Open(TextReader text,
                                    std::optional<bool> header);

  const TableLayout& layout() const { return layout_; }

  // Reads all the rows, once.
  absl::StatusOr<std::vector<v1::Array>> Read(
      std::span<const ColumnChoice> choices, Missing missing);
  // For each row of empty cells that Read() passed over, the rows before it.
  const std::vector<size_t>& gaps() const { return gaps_; }

 private:
  explicit Table(TextReader text) : text_(std::move(text)) {}

  TextReader text_;
  std::string head_;
  TableLayout layout_;
  std::vector<size_t> gaps_;
};

// `"depth"`, or the position from 0 where there is no name.
std::string ColumnLabel(std::span<const std::string> names, size_t column);

// The columns in a list of names, or of positions from 0.
absl::StatusOr<std::vector<size_t>> FindColumns(
    const std::string& list, std::span<const std::string> names, size_t width);

}  // namespace graphinfo
