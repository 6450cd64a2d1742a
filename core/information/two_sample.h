#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

// What is left unset is chosen from the data.
struct TwoSampleOptions {
  // The k of Chen and Friedman's k-MST: 5, or N / 4 if that is less, since a
  // nearly complete graph says nothing.
  std::optional<int> trees = {};
  // 9,999 if a sample has under 100 rows; otherwise 0, for normal p-values.
  std::optional<int> permutations = {};
  // Whether columns are divided by their spreads: if those differ fourfold.
  std::optional<bool> standardize = {};
  // Whether rows that are copies of others count once.
  bool drop_copies = true;
  // The power of the edges in cross_length.
  double gamma = 1;
  uint64_t seed = 0;
};

// Few edges of the minimum spanning tree join samples that differ.
struct FriedmanRafsky {
  size_t cross_edges = 0;
  // Exact, under random labelling.
  double mean = 0;
  double variance = 0;
  double z = 0;
  double p_value = 1;
  // The sum of |e|^gamma over the cross edges, in the units of the input.
  double cross_length = 0;
};

// Weighs the edges within each sample apart, so it sees a change of scale too.
struct ChenFriedman {
  size_t within_x = 0;
  size_t within_y = 0;
  double statistic = 0;
  double p_value = 1;
};

struct TwoSampleResult {
  // Chen and Friedman's, unless the samples are more mixed than independent
  // ones can be: their test takes that, too, for a difference.
  double p_value = 1;
  FriedmanRafsky friedman_rafsky;
  ChenFriedman chen_friedman;
  // As chosen.
  int trees = 0;
  int permutations = 0;
  bool standardized = false;
};

// Tests whether x and y come from one distribution.
absl::StatusOr<TwoSampleResult> TwoSampleTest(const Points& x, const Points& y,
                                              const TwoSampleOptions& options,
                                              Context& context);

}  // namespace graphinfo
