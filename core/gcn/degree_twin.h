#pragma once

#include <string>

#include "core/models/graph_model.h"

namespace graphinfo {

// The block model with the same degrees, in which the probability between the
// first two blocks is lower by tau. With shares k0 and k1, those within them
// are higher by tau k1 / k0 and tau k0 / k1 (Magner, Baranwal and Hero, Theorem
// 4, which has equal shares).
absl::StatusOr<GraphModel> DegreeTwin(std::string name, const GraphModel& model,
                                      double tau);

}  // namespace graphinfo
