#pragma once

#include <string>
#include <vector>

#include "client/cli/flags.h"
#include "proto/jobs.h"

namespace graphinfo {

// FillRequest() for a sweep, which gets an axis for each FIELD=VALUES in
// `vary`. Set its `zip` first.
absl::StatusOr<std::vector<std::string>> FillSweep(
    std::vector<Flag> flags, const std::vector<std::string>& vary,
    const ReadOptions& options, pb::Message& request, v1::Sweep& sweep);

}  // namespace graphinfo
