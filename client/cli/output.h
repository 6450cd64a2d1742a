#pragma once

#include <filesystem>

#include "core/base/status.h"
#include "proto/schema.h"

namespace graphinfo {

enum class ArrayFormat { kNpy, kCsv };

// Writes each array of the response as FOLDER/FIELD.npy or .csv.
absl::Status SaveArrays(pb::Message& response,
                        const std::filesystem::path& folder,
                        ArrayFormat format);

}  // namespace graphinfo
