#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/status.h"

namespace graphinfo {

// In ascending order, on this thread. No value may be NaN.
void Sort(std::span<double> values);
void Sort(std::span<float> values);

// The indices [0, count) by ascending key, and by index among equal keys.
// No key may be NaN.
absl::StatusOr<Buffer<uint32_t>> AscendingOrder(
    size_t count, absl::FunctionRef<double(size_t)> key,
    const Context& context);

// The rows in an order that depends only on their values.
absl::StatusOr<Matrix<double>> InHashedOrder(const Points& x,
                                             const Context& context);

// The indices [0, count) in a random order.
absl::StatusOr<std::vector<uint32_t>> RandomOrder(size_t count,
                                                  RandomStream random,
                                                  const Context& context);

}  // namespace graphinfo
