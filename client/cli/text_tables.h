#pragma once

#include <string>
#include <vector>

namespace graphinfo {

using Lines = std::vector<std::vector<std::string>>;

// In columns, for a person.
std::string Aligned(const Lines& lines);

// Quoted where needed, and never a spreadsheet's formula.
std::string CsvCell(std::string text);

}  // namespace graphinfo
