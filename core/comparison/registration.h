#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

// Brings one embedded graph onto another. The axes of an embedding have no
// signs, and those of like eigenvalues mix, so a rotation is sought first: from
// many starts in the leading axes, taking in more axes as the worse starts drop
// out. Coherent point drift (Myronenko and Song) then bends the result.

namespace graphinfo {

// What registration needs of some points, whose radius is about 1.
struct Cloud {
  Cloud() = default;
  explicit Cloud(const Points& points);

  size_t dimensions = 0;
  Matrix<float> all;
  Matrix<float> outline;  // Those that the search uses.
  Matrix<float> bends;    // B, where B B' is near the drift's Gaussian kernel.
};

struct Registration {
  std::vector<uint32_t> partners;  // A different fixed point for each.
  Matrix<double> drifted;          // Where the moving points end.
};

// In the dimensions that both have. `moving` has no more points than `fixed`.
// Takes memory of the product of their sizes, on this thread.
absl::StatusOr<Registration> Register(const Cloud& moving, const Cloud& fixed,
                                      const Context& context);

// The rows of `moving`, rotated or mirrored to lie nearest to those of `fixed`,
// which has no more columns.
Matrix<double> Procrustes(const Points& moving, const Points& fixed);

}  // namespace graphinfo
