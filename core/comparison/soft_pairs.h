#pragma once

#include <cstddef>
#include <vector>

#include "core/base/matrix.h"

namespace graphinfo {

// How strongly each moving point is drawn to each fixed one. Tables of points
// have PaddedWidth columns. All is on this thread.
class SoftPairs {
 public:
  // `fixed` must outlive this.
  SoftPairs(const Matrix<float>& fixed, size_t moving);

  // Fills the table with squared distances, in the first `dimensions`. Returns
  // the mean, both ways, of the least that each point has.
  float Measure(const Matrix<float>& moved, size_t dimensions);
  const Matrix<float>& table() const { return table_; }

  // Turns them to weights exp(-distance / temperature), scaled so that those of
  // a fixed point sum to nearly 1. With `both`, those of each moving point are
  // scaled in between, which brings them nearer to a pairing.
  void Weigh(float temperature, bool both);
  // For each moving point, the sum of its weights, and of the fixed points
  // times them.
  const std::vector<float>& masses() const { return masses_; }
  const Matrix<float>& Pull();

 private:
  const Matrix<float>& fixed_;
  Matrix<float> columns_;  // The fixed points, transposed, times -2.
  Matrix<float> squares_;  // Row k: their squared lengths in k + 1 dimensions.
  Matrix<float> table_;
  Matrix<float> pull_;
  std::vector<float> masses_;
};

}  // namespace graphinfo
