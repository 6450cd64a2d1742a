#pragma once

#include <cstdint>
#include <string>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/models/distribution.h"
#include "graphinfo/v1/data.pb.h"

// The messages that describe random data.

namespace graphinfo {

DistributionOptions OptionsOf(const v1::Distribution& distribution);
absl::StatusOr<Distribution> ReadDistribution(
    const v1::Distribution& distribution);

// The stream of the field x, which SamplePoints and joint samples draw from.
inline constexpr char kJointStream[] = "sample x";

// The array that a `sample` in the named field stands for.
absl::StatusOr<Matrix<double>> DrawSample(const v1::Sample& sample,
                                          const std::string& field,
                                          uint64_t seed,
                                          const Context& context);

}  // namespace graphinfo
