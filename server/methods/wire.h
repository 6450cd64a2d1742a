#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "server/methods/method.h"

// Requests and responses as they travel.

namespace graphinfo {

absl::StatusOr<std::unique_ptr<pb::Message>> ParseRequest(
    const Method& method, std::string_view bytes);

// Runs it, and returns the bytes of its response. Unless `raw_arrays`, those
// are lists.
absl::StatusOr<std::string> Reply(const Method& method,
                                  const pb::Message& request,
                                  const Caller& caller, bool raw_arrays,
                                  Context& context);

}  // namespace graphinfo
