#pragma once

#include <cstddef>
#include <limits>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/variables.h"

namespace graphinfo {

struct KsgOptions {
  size_t k = 5;
  // Rows at most this far apart in the table ignore each other (Theiler).
  size_t window = 0;
  // Points nearer than this are equal.
  double resolution = std::numeric_limits<double>::denorm_min();
  // Where y is a class: classes are at least this far apart, and the points of
  // one class less.
  double apart = std::numeric_limits<double>::infinity();
};

// Mutual information in nats. A point's ball reaches its k-th neighbour in the
// max norm. With N(S) the points strictly inside it in the columns S, itself
// included, and z for `given`:
//
//   I = mean of psi(N(x y z)) + psi(N(z)) - psi(N(x z)) - psi(N(y z))
//
// Without z this is Kraskov, Stoegbauer and Grassberger's first estimator, with
// z Frenzel and Pompe's, and against classes Ross's. A point with k equals
// counts those instead (Gao, Kannan, Oh and Viswanath). A ball never leaves its
// class, so a small class has a smaller k.
absl::StatusOr<double> Ksg(const Points& table, const Variables& variables,
                           const KsgOptions& options, const Context& context);

}  // namespace graphinfo
