#pragma once

#include <cstddef>

#include "core/base/matrix.h"
#include "core/graphon/block_counts.h"

namespace graphinfo {

// The inner loop of a fit. Rows over the blocks are padded to a multiple of
// kPadding, which is called the width.
struct BlockSweep {
  static constexpr size_t kPadding = 4;
  static size_t WidthFor(size_t blocks) {
    return (blocks + kPadding - 1) / kPadding * kPadding;
  }

  // Updates the memberships of the nodes in turn, and returns their entropy.
  // Each gets a row of `earlier`: its edges to the blocks of the nodes before
  // it, on each side, and then its own memberships times t t.
  double Update(size_t begin, size_t end, Matrix<double>& earlier) const;

  const BlockData& data;
  // A node's log membership is the first row, plus for each side the next
  // `width` rows times its edges to each block, and the next times its pairs.
  const Matrix<double>& gains;
  Matrix<double>& memberships;
  // For each side, the sum of t times the memberships.
  Matrix<double>& totals;
};

}  // namespace graphinfo
