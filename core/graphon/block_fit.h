#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "core/graphon/block_counts.h"

namespace graphinfo {

// Variational Bayes for one number of blocks, on this thread. Nodes are updated
// one at a time, so the bound never falls. A sweep costs O(m K + n K^2).
class BlockFit {
 public:
  BlockFit() = default;
  // The data must outlive the fit. With `free_prior` it may fit its prior too.
  BlockFit(const BlockData& data, Assignments start, size_t blocks,
           bool free_prior = false);

  // Sweeps until a sweep gains under `tolerance`, or too little to reach
  // `goal`.
  absl::Status Improve(int sweeps, double tolerance, double goal,
                       const Context& context);
  // Frees the memberships, after which Improve does nothing.
  void Freeze() { memberships_ = {}; }
  bool frozen() const { return memberships_.rows() == 0; }

  size_t blocks() const { return counts_.blocks(); }
  double bound() const { return history_.back(); }
  // The bound at the start, and after each sweep.
  const std::vector<double>& history() const { return history_; }
  const BlockCounts& counts() const { return counts_; }
  const Assignments& assignments() const { return assignments_; }
  double membership(size_t node, size_t k) const {
    return memberships_(node, k);
  }

 private:
  Matrix<double> Gains() const;
  absl::Status Sweep(const Context& context);

  const BlockData* data_ = nullptr;
  bool free_prior_ = false;
  BlockCounts counts_;
  Assignments assignments_;
  Matrix<double> memberships_;
  Matrix<double> totals_;
  std::vector<double> history_ = {-INFINITY};
};

}  // namespace graphinfo
