#pragma once

#include <cstddef>
#include <optional>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

struct Whitened {
  // Mean 0 and sample covariance I. Column j depends only on columns 0 to j of
  // the input.
  Matrix<double> points;
  // Half the log determinant of the input's covariance: what the map takes off
  // a differential entropy.
  double log_volume = 0;
  // The first column that is an affine function of those before it, to within
  // the rounding of the input. If there is one, nothing else is set.
  std::optional<size_t> dependent_column;
};

// Needs more rows than columns. Works by QR and not from the covariance, so an
// outlier or a remote cluster is not mistaken for a dependence.
absl::StatusOr<Whitened> Whiten(const Points& x, const Context& context);

}  // namespace graphinfo
