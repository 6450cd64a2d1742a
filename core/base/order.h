#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/status.h"

namespace graphinfo {

// The indices [0, count) by ascending key, and by index among equal keys.
// No key may be NaN.
absl::StatusOr<Buffer<uint32_t>> AscendingOrder(
    size_t count, absl::FunctionRef<double(size_t)> key,
    const Context& context);

}  // namespace graphinfo
