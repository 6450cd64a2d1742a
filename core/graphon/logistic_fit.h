#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "core/base/context.h"
#include "core/base/status.h"
#include "core/graphon/clustering.h"
#include "core/graphon/pair_table.h"

namespace graphinfo {

// Variational Bayes for logit P(Y_ij = 1) = alpha[Z_i, Z_j] + x_ij' beta, with
// one number of blocks, on this thread (Latouche, Robin and Ouadah). Alpha and
// beta are normal about 0, each with a Gamma(1, 1) precision. The bound never
// falls.
class LogisticFit {
 public:
  // `pairs` is as PairKernel wants it, and must outlive the fit. `start`, if
  // not null, gives the first coefficients and offset.
  LogisticFit(const PairTable& pairs, const Assignments& assignments,
              size_t blocks, const LogisticFit* start);

  // From a fit with one block fewer. The last takes those of block `twin`.
  void CopyOffsets(const LogisticFit& fewer, size_t twin);

  // Until rounds gain under `tolerance`, or far too little to reach `goal`.
  absl::Status Improve(int rounds, double tolerance, const Context& context,
                       double goal = -INFINITY);

  size_t blocks() const { return offsets_.rows(); }
  double bound() const { return bound_; }
  // The posterior means of alpha and beta, and of their priors' precisions.
  const Matrix<double>& offsets() const { return offsets_; }
  const std::vector<double>& coefficients() const { return coefficients_; }
  double offset_precision() const { return offset_precision_; }
  double coefficient_precision() const { return coefficient_precision_; }
  std::vector<double> Sizes() const;
  Assignments Assign() const;

 private:
  // Updates the precisions and where the bound touches, and returns the bound.
  absl::StatusOr<double> Touch(const PairKernel& kernel,
                               const Context& context);
  absl::Status UpdateCoefficients();
  // Updates the memberships, if `move`, and then the offsets.
  absl::Status UpdateBlocks(const PairKernel& kernel, bool move,
                            const Context& context);
  // The offsets, and then the coefficients.
  std::vector<double> Means() const;
  void SetMeans(const std::vector<double>& means);

  const PairTable* pairs_;
  Matrix<double> memberships_;  // A row for each block.
  Matrix<double> offsets_;
  Matrix<double> variances_;
  std::vector<double> coefficients_;
  Matrix<double> covariance_;  // Its lower triangle, doubled off the diagonal.
  double log_determinant_ = 0;
  double offset_precision_ = 1;
  double coefficient_precision_ = 1;
  Matrix<double> moments_;
  double entropy_ = 0;
  double bound_ = 0;
  int rounds_ = 0;
};

}  // namespace graphinfo
