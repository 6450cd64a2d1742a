#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// Where a target jumps, or nearly, across a boundary in `given`. A fixed basis
// blurs such an edge, so here the edge itself is fitted:
//
//   target = quadratic + sum over gates of height * side / (1 + exp(-edge))
//
// An edge is linear or quadratic in `given`. A gate acts everywhere, or on one
// side of an earlier gate, which makes corners. Gates are added one at a time,
// as in Friedman's MARS, while each explains far more than chance would.
class Jumps {
 public:
  struct Gate {
    static constexpr size_t kNone = -1;

    std::vector<double> edge;  // A weight for each of the first terms.
    size_t parent = kNone;
    bool outside = false;  // Whether it acts where its parent does not.
    double height = 0;
  };

  // `target` is one column. Those of `given` are centred, with spreads near 1.
  static absl::StatusOr<Jumps> Fit(const Points& given, const Points& target,
                                   uint64_t seed, const Context& context);

  // How many numbers were fitted, which is 0 if nothing jumps.
  size_t parameters() const;
  // The sum over the gates, without the quadratic, as a column.
  Matrix<double> At(const Points& given) const;

 private:
  size_t terms_ = 0;
  std::vector<Gate> gates_;
};

}  // namespace graphinfo
