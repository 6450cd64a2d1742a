#pragma once

#include <cstddef>
#include <span>

#include "proto/arrays.h"

namespace graphinfo {

// Leaves out of all the arrays each row where one has NaN or an empty label.
// They must have equally many rows. Returns how many were left out.
size_t DropMissingRows(std::span<v1::Array* const> arrays);

}  // namespace graphinfo
