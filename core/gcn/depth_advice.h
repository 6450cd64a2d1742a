#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/gcn/architecture.h"

namespace graphinfo {

struct Advice {
  int best = 0;
  std::vector<int> depths;  // At most four.
  std::string reason;
};

// From a probe's accuracy on `nodes` validation nodes at each of the depths.
// `majority` is the share of their largest class.
Advice AdviseByAccuracy(Architecture architecture, std::span<const int> depths,
                        std::span<const double> accuracy, size_t nodes,
                        double majority);

// From the graph alone, which can only set a ceiling.
Advice AdviseBySpectrum(Architecture architecture, double second_eigenvalue,
                        bool has_edges);

}  // namespace graphinfo
