#pragma once

#include <cstdint>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {

// Renyi entropy of order alpha less Shannon entropy. It depends only on how
// unevenly dense the points are, which neighbours in many dimensions
// understate; so the gap that they see is scaled by their shortfall on Gaussian
// samples of the same size. That factor tends to 1 as n grows.
class OrderGap {
 public:
  static absl::StatusOr<OrderGap> Calibrate(size_t n, size_t d, double alpha,
                                            const NeighborOptions& neighbors,
                                            uint64_t seed,
                                            const Context& context);

  absl::StatusOr<double> Of(const Points& x, const Context& context) const;

 private:
  OrderGap(double alpha, const NeighborOptions& neighbors)
      : alpha_(alpha), neighbors_(neighbors) {}

  double alpha_;
  NeighborOptions neighbors_;
  double factor_ = 1;
};

}  // namespace graphinfo
