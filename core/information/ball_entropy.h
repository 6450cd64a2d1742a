#pragma once

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/spatial/neighbors.h"

// The textbook estimators of Renyi entropy of order alpha, in nats, and of
// Shannon entropy at alpha = 1. All have one form. An edge of length r gives
// t = n V_d r^d, the volume of its ball times n. With s = 1 - alpha,
//
//   H = log(mean t^s) / s - c(s),
//
// where c is the same average for a uniform density of 1. This is
// log(L / (beta n^alpha)) / (1 - alpha) for the graph's length L with edges
// raised to gamma = d s. Small alpha weighs tails that the sample has not
// seen, so it is biased low on unbounded supports.
//
// An edge of length 0 gives -infinity for alpha >= 1.

namespace graphinfo {

// From each point's k-th neighbour, for alpha < k + 1 (Kozachenko-Leonenko;
// Leonenko-Pronzato-Savani).
absl::StatusOr<double> KthNeighborEntropy(const Points& x, double alpha,
                                          const NeighborOptions& options,
                                          const Context& context);

// That estimate less its limit at alpha = 1.
absl::StatusOr<double> KthNeighborGap(const Points& x, double alpha,
                                      const NeighborOptions& options,
                                      const Context& context);

// From all the directed edges of the kNN graph, for alpha < 2.
absl::StatusOr<double> NeighborGraphEntropy(const Points& x, double alpha,
                                            const NeighborOptions& options,
                                            const Context& context);

// From the Euclidean minimum spanning tree, for alpha <= 1.
absl::StatusOr<double> TreeEntropy(const Points& x, double alpha,
                                   const Context& context);

}  // namespace graphinfo
