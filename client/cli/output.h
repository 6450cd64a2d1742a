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

// The request in JSON, without the elements of arrays too large to draw.
absl::StatusOr<std::string> RequestJson(pb::Message& request);

// Writes that and the response to run.json.
absl::Status SaveRun(const pb::MethodDescriptor& method,
                     const std::string& request, pb::Message& response,
                     const std::filesystem::path& folder);

}  // namespace graphinfo
