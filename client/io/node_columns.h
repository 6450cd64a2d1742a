#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "client/io/table.h"

namespace graphinfo {

// Reads a table whose rows are the nodes of a graph. A column of ids gives each
// array its row_names.
class NodeColumns {
 public:
  // `taken` are the columns that inputs name. `whole` is whether another input
  // takes all the rest. With `graphs`, the rows are those of a list of graphs.
  NodeColumns(const TableLayout& layout,
              const std::map<size_t, std::string>& taken, bool whole,
              bool graphs);

  // Whether its name says that a column is no data.
  bool NamesNodes(size_t column) const;

  // Columns of text in a choice of numbers are coded as its category_columns.
  absl::StatusOr<std::vector<v1::Array>> Read(
      Table& table, std::span<const ColumnChoice> choices) const;

 private:
  std::vector<size_t> candidates_;  // The likeliest first.
  size_t certain_ = 0;              // How many of them are so named.
};

}  // namespace graphinfo
