#pragma once

#include <filesystem>
#include <string>

#include "core/base/status.h"
#include "graphinfo/v1/training.pb.h"

// A model's file is its message in protobuf's binary form, with its arrays.

namespace graphinfo {

// Writes FOLDER/model.pb.
absl::Status SaveModel(const v1::TrainedModel& model,
                       const std::filesystem::path& folder);
// From that file, or its folder.
absl::StatusOr<v1::TrainedModel> LoadModel(std::filesystem::path path);

}  // namespace graphinfo
