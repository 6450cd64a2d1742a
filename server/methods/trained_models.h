#pragma once

#include "core/training/model.h"
#include "graphinfo/v1/training.pb.h"
#include "server/methods/call.h"

namespace graphinfo {

absl::StatusOr<v1::TrainedModel> WriteModel(const Model& model, Call& call);
// Refuses a format that is newer than this release.
absl::StatusOr<Model> ReadModel(const v1::TrainedModel& stored, Call& call);

}  // namespace graphinfo
