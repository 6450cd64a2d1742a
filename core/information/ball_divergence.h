#pragma once

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

// The textbook estimators of the Renyi divergence of order alpha, in nats, and
// of Kullback and Leibler's at alpha = 1. For each of the n points of x, let
// rho be the distance to its k-th neighbour in x, and nu that among the m
// points of y. With t = (n - 1) rho^d / (m nu^d) and s = 1 - alpha,
//
//   D = -log(mean t^s) / s + c(k, s),
//
// where c takes off what that gives for equal densities (Wang, Kulkarni and
// Verdu; Poczos and Schneider). Needs k > |s|. A distance of 0 gives a result
// that is not finite.

namespace graphinfo {

// The mean of the estimates for each k from `least_k` to `k`.
absl::StatusOr<double> NeighborDivergence(const Points& x, const Points& y,
                                          double alpha, int least_k, int k,
                                          const Context& context);

}  // namespace graphinfo
