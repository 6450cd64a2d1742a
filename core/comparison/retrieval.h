#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/information/labels.h"

namespace graphinfo {

// Each item that is not alone in its class ranks all the others. Tied items
// share their ranks, so their order does not matter.
struct Retrieval {
  // The mean share of the class that is in the first 1, 2, ... n - 1.
  std::vector<double> recall;
  double auc = 0;  // The mean of those: about a half by chance.
  // How often the first is of the class.
  double nearest_accuracy = 0;
};

// The items are ranked by their row of `table`, ascending if it has distances.
absl::StatusOr<Retrieval> Retrieve(const Matrix<double>& table, bool distances,
                                   const Labels& labels,
                                   const Context& context);

}  // namespace graphinfo
