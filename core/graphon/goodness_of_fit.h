#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/graphon/clustering.h"
#include "core/graphon/covariates.h"

namespace graphinfo {

struct GoodnessOptions {
  static constexpr size_t kMostNodes = 5'000;
  static constexpr size_t kMostCovariates = 200;

  // The prior gives H0 one half, and spreads the rest up to here.
  int max_blocks = 10;
  bool drop_isolated_nodes = false;
  bool standardize = true;
  int resolution = 100;
  uint64_t seed = 0;
};

struct Goodness {
  // For each number of blocks from 1. The first is H0.
  std::vector<double> bounds;
  std::vector<double> log_posterior;
  // In the covariates' own units, averaged over the numbers of blocks, and last
  // the mean intercept. The errors come from the likelihood's own curvature,
  // since the variational ones are far too small.
  std::vector<std::string> names;
  std::vector<double> coefficients;
  std::vector<double> standard_errors;
  // The probability of an edge, where the covariates as fitted are 0.
  Matrix<double> residual;
  // Of the fit with the most weight.
  size_t blocks = 0;
  std::vector<uint32_t> nodes;
  Assignments assignments;
};

// Whether a logistic regression on the covariates explains the graph, against
// the same with a block model added (Latouche, Robin and Ouadah). A round costs
// n^2 (d^2 + K).
absl::StatusOr<Goodness> GoodnessOfFit(const Graph& graph,
                                       const CovariateSources& sources,
                                       const GoodnessOptions& options,
                                       Context& context);

absl::Status CheckSizeForGoodness(const std::string& name, size_t nodes);

}  // namespace graphinfo
