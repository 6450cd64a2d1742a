#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace graphinfo {

// "-" is standard input.
absl::StatusOr<std::string> ReadFile(const std::string& path);

absl::Status WriteFile(const std::filesystem::path& path,
                       std::initializer_list<std::string_view> parts);

// Converts from an encoding that iconv knows, and drops a byte-order mark.
absl::StatusOr<std::string> ToUtf8(std::string_view bytes,
                                   const std::string& encoding);

}  // namespace graphinfo
