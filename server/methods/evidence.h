#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "core/graphon/block_counts.h"
#include "server/methods/call.h"

namespace graphinfo {

// Fills the arrays that a response has for each number of blocks.
template <typename Response>
absl::Status WriteEvidence(const std::vector<double>& bounds, Call& call,
                           Response& response) {
  std::vector<int32_t> counts(bounds.size());
  std::iota(counts.begin(), counts.end(), 1);
  std::vector<double> posterior = LogPosteriorOfBlocks(bounds);
  for (double& own : posterior) own = std::exp(own);
  ASSIGN_OR_RETURN(*response.mutable_block_counts(),
                   call.Write<int32_t>(counts));
  ASSIGN_OR_RETURN(*response.mutable_log_evidence(),
                   call.Write<double>(bounds));
  ASSIGN_OR_RETURN(*response.mutable_posterior(),
                   call.Write<double>(posterior));
  return absl::OkStatus();
}

}  // namespace graphinfo
