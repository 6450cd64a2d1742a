#pragma once

#include <string>
#include <vector>

namespace graphinfo {

using Lines = std::vector<std::vector<std::string>>;

// In columns, for a person.
std::string Aligned(const Lines& lines);

}  // namespace graphinfo
