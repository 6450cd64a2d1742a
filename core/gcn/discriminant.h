#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

struct DiscriminantOptions {
  // Divide each column by its spread first.
  bool standardize = false;
  // Take the classes as equally likely, whatever their sizes.
  bool balanced = false;
  double ridge = 1;
};

// Fisher's linear classifier. With d columns and n rows, the covariance within
// classes gains ridge d / n times its mean eigenvalue, so that few rows give
// the nearest mean and many give the plain discriminant.
class Discriminant {
 public:
  // Each label is below `classes`.
  static absl::StatusOr<Discriminant> Fit(Matrix<double> x,
                                          std::span<const int32_t> labels,
                                          size_t classes,
                                          const DiscriminantOptions& options,
                                          const Context& context);

  int32_t Predict(const double* row) const;

 private:
  Matrix<double> weights_;  // A row for each class.
  std::vector<double> offsets_;
};

}  // namespace graphinfo
