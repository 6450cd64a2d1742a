#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace graphinfo {

enum class ColumnKind {
  kNumbers,  // Or meant to be: a cell that is not is an error.
  kTruths,   // True and False, which are 1 and 0 where numbers are wanted.
  kText,
  kIndex,  // Row names or numbers.
  kBlank,  // As after a delimiter at the end of each line.
};

// How a text file holds its table, as seen from its first lines.
struct TableLayout {
  char delimiter = ',';
  char decimal = '.';
  size_t first_line = 1;           // Of the data, after titles and the header.
  std::vector<std::string> names;  // Empty without a header.
  std::vector<ColumnKind> kinds;
  // The first row, read as data, is 0, 1, 2, ... as pandas names columns.
  bool may_have_header = false;
};

// `header` overrides the guess of whether the first row names the columns.
absl::StatusOr<TableLayout> FindLayout(std::string_view text,
                                       std::optional<bool> header);

}  // namespace graphinfo
