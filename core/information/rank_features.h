#pragma once

#include <cstdint>
#include <vector>

#include "core/information/mutual_information.h"

namespace graphinfo {

struct FeatureRanking {
  std::vector<DependenceEstimate> estimates;  // One a column.
  std::vector<int32_t> ranking;               // Columns, most telling first.
};

// The MutualInformation of each column of x with y. Whether rows are copies is
// judged on the whole table.
absl::StatusOr<FeatureRanking> RankFeatures(const Points& x, const Target& y,
                                            const Points& given,
                                            const DependenceOptions& options,
                                            Context& context);

}  // namespace graphinfo
