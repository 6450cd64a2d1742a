#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/base/status.h"
#include "proto/arrays.h"

// NumPy's .npy format, versions 1 to 3.

namespace graphinfo {

bool IsNpy(std::string_view bytes);

// Reads booleans, integers, floats and text, in either order and byte order.
absl::StatusOr<v1::Array> ParseNpy(std::string bytes);

absl::Status WriteNpy(const std::filesystem::path& path,
                      const ArrayView& array);

}  // namespace graphinfo
