#pragma once

#include <memory>
#include <string_view>

#include "core/base/status.h"
#include "proto/schema.h"

namespace graphinfo {

// Two bytes of a message can become hundreds, so one whose parts would take too
// much memory is refused before any is made.
absl::StatusOr<std::unique_ptr<pb::Message>> ParseMessage(
    const pb::Descriptor& type, std::string_view bytes);

}  // namespace graphinfo
