#pragma once

#include <string>

#include "proto/jobs.h"

namespace graphinfo {

// Quoted where it must be, and never taken for a formula by a spreadsheet.
std::string CsvCell(std::string text);
// With `exact`, a number has the fewest digits that read back the same.
std::string CellText(const v1::Column& column, int row, bool exact);
std::string CsvOf(const v1::Table& table, bool with_header);

}  // namespace graphinfo
