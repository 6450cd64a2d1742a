#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/matrix.h"

namespace graphinfo {

// Some numbers, the channels, for each pair of nodes. Row i holds the pairs
// with the nodes before it, or if directed with all the nodes, and each channel
// of a row is a run that is padded with zeros.
class PairTable {
 public:
  static constexpr size_t kPadding = 4;
  static size_t Padded(size_t count) {
    return (count + kPadding - 1) / kPadding * kPadding;
  }

  PairTable(size_t size, size_t channels, bool directed);

  size_t size() const { return starts_.size() - 1; }
  size_t channels() const { return channels_; }
  bool directed() const { return directed_; }
  size_t length(size_t row) const { return directed_ ? size() : row; }
  size_t stride(size_t row) const { return Padded(length(row)); }
  double* run(size_t row, size_t channel) {
    return &values_[starts_[row] + channel * stride(row)];
  }
  const double* run(size_t row, size_t channel) const {
    return &values_[starts_[row] + channel * stride(row)];
  }

  // Calls visit(i, j) on each pair.
  template <typename Visit>
  void Each(Visit visit) const {
    for (size_t i = 0; i < size(); ++i) {
      for (size_t j = 0; j < length(i); ++j) {
        if (j != i) visit(i, j);
      }
    }
  }

 private:
  size_t channels_;
  bool directed_;
  std::vector<size_t> starts_;
  Buffer<double> values_;
};

// The loops over a row of pairs in a logistic block model. `pairs` holds the d
// covariates x and then Y - 1/2. `weights` holds the curvature lambda of the
// Jaakkola-Jordan bound, and the residual Y - 1/2 - 2 lambda x'b. Tables over
// blocks and nodes have a padded row for each block.
struct PairKernel {
  // Sets the curvatures where the bound touches, given the row node's expected
  // offset to each block and its expected square. Returns the row's part of the
  // bound, and adds to the lanes of `moments`: for each covariate c, the sums
  // of (Y - 1/2 - 2 lambda offset) x_c and of lambda x_c x_a for a up to c.
  double Touch(size_t row, const double* offsets, const double* squares,
               const Matrix<double>& covariance, Matrix<double>& moments) const;
  void SetResiduals(size_t row) const;
  // The sums of each weight times each block's memberships.
  void SumRow(size_t row, double* sums) const;
  // Adds each weight times each amount to the rows of `columns`, likewise.
  void AddToColumns(size_t row, const double* amounts,
                    Matrix<double>& columns) const;

  const PairTable& pairs;
  PairTable& weights;
  const Matrix<double>& memberships;
  std::span<const double> coefficients;
};

}  // namespace graphinfo
