#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"

namespace graphinfo {

// All pairs of a source and a query, in vectors, against a lower bound on the
// cost of their edge that needs no pow().
struct PairFilter {
  static constexpr size_t kPadding = 8;

  size_t dimensions;
  // The sources, one a row, their labels, and what a new edge from each costs
  // at least, with its label.
  const double* points;
  const double* labels;
  const double* floors;
  size_t sources;
  // The queries, in a run of `queries` values for each coordinate, and the
  // distance to beat for each. Their number is a multiple of kPadding.
  const double* columns;
  const double* best;
  size_t queries;
  double worst;  // The largest of those.

  // With u the squared length times `scale`, the bound is
  // u^power (intercept + slope u).
  double scale = 0;
  int power = 0;
  double intercept = 0;
  double slope = 0;
};

// Offers every pair that could beat its query's distance, which may then fall.
void FilterPairs(const PairFilter& filter,
                 absl::FunctionRef<void(size_t source, size_t query)> offer);

}  // namespace graphinfo
