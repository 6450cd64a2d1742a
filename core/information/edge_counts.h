#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/context.h"
#include "core/base/status.h"

// Edge-count statistics of a graph whose vertices are labelled 0 and 1. Edges
// are given as consecutive pairs of vertices.

namespace graphinfo {

struct EdgeCounts {
  double within_first = 0;
  double within_second = 0;
  double cross = 0;
};

// The exact moments of the counts when the labels are placed at random.
//
// With m and n vertices of each label, N in all, R1 and R2 edges within each,
// E edges and G the sum of squared degrees, these two are uncorrelated:
//
//   W = ((n - 1) R1 + (m - 1) R2) / (N - 2)        D = R1 - R2
//   var W = (m)_2 (n)_2 / (N)_4 * (E - G / (N - 2) + 2 E^2 / (N - 1)_2)
//   var D = m n / (N)_2 * (G - 4 E^2 / N)
//
// Unlike the moments of R1 and R2, these subtract no terms of size N^2.
class NullMoments {
 public:
  // Needs two vertices of each label.
  NullMoments(std::span<const int32_t> edges, std::span<const uint32_t> labels);

  const EdgeCounts& observed() const { return observed_; }
  double cross_mean() const { return mean_.cross; }
  double cross_variance() const;

  // Chen and Friedman's statistic: the sum of the squared standard scores of W
  // and D, less any that cannot vary.
  double ChenFriedman(const EdgeCounts& counts) const;
  // Its chi-square tail.
  double ChenFriedmanTail(double statistic) const;
  // The two-sided normal tail of the observed D alone.
  double DifferenceTail() const;

 private:
  double first_weight_;  // Of R1 in W.
  EdgeCounts observed_;
  EdgeCounts mean_;
  double weighted_variance_;
  double difference_variance_;
};

// (1 + the number of random labellings whose statistic is at least the one
// observed) / (1 + permutations).
absl::StatusOr<double> PermutationPValue(
    std::span<const int32_t> edges, std::span<const uint32_t> labels,
    absl::FunctionRef<double(const EdgeCounts&)> statistic, size_t permutations,
    uint64_t seed, const Context& context);

}  // namespace graphinfo
