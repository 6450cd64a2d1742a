#pragma once

#include <string>
#include <vector>

#include "core/base/status.h"
#include "proto/schema.h"

// A response as text.

namespace graphinfo {

// For a person: one line a field, the first rows of each array, and the
// options that were used.
std::string Report(const pb::Message& response);

// For a program: proto field names, zero values included. Arrays of over 1,000
// elements are cut down to their shape, in the response too.
absl::StatusOr<std::string> Json(pb::Message& response);

std::vector<std::string> WarningsOf(const pb::Message& response);

}  // namespace graphinfo
