#pragma once

#include <memory>

#include "core/base/status.h"
#include "graphinfo/v1/jobs.pb.h"
#include "proto/schema.h"

// Reading and writing the messages of jobs, for the server and its clients.

namespace graphinfo {

inline constexpr int kMaxSweepRows = 10'000'000;

inline bool HasEnded(const v1::Job& job) {
  return job.state() >= v1::JOB_STATE_SUCCEEDED;
}

inline int RowsOf(const v1::Table& table) {
  return table.columns(0).numbers_size() + table.columns(0).texts_size();
}

v1::Failure FailureOf(const absl::Status& status);
absl::Status StatusOf(const v1::Failure& failure);

// The request or response inside.
absl::StatusOr<std::unique_ptr<pb::Message>> Unpack(const pb::Any& any);

}  // namespace graphinfo
