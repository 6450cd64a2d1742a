#pragma once

#include <cstddef>
#include <optional>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

namespace graphinfo {

struct TopologyOptions {
  static constexpr size_t kMostNodes = 1'000;

  // Behind the covariance. If not set, it is exact.
  std::optional<size_t> signals = {};
  // Weights below this share of the largest are no edges. If not set, 0.3, or
  // 0.001 for an exact covariance.
  std::optional<double> threshold = {};
};

// Each table is scaled so that its largest entry is 1.
struct Topology {
  Matrix<double> weights;
  Matrix<double> adjacency;  // Those that reach the threshold.
  Matrix<double> baseline;   // The same, of the covariances' moduli.
  double threshold = 0;
  // The share of the weights, in norm, that the eigenvectors cannot give.
  double residual = 0;
  // The least between eigenvalues of the covariance, over the largest.
  double eigenvalue_gap = 0;
};

// Of signals, one a row, with a column for each node.
absl::StatusOr<Matrix<double>> SignalCovariance(const Points& signals,
                                                const Context& context);

// If signals are white noise filtered by a polynomial in the adjacency matrix
// S, their covariance has the eigenvectors V of S (Segarra, Marques, Mateos and
// Ribeiro). This minimises sum G_ab (V' S V)_ab^2 over the symmetric S >= 0
// with no loops and a fixed sum, where G discounts the eigenvectors that
// sampling mixes. Among solutions it seeks a sparse one. From a sample, S may
// also have a diagonal, which is not reported.
absl::StatusOr<Topology> InferTopology(const Points& covariance,
                                       const TopologyOptions& options,
                                       Context& context);

}  // namespace graphinfo
