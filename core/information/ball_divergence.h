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

struct BallOptions {
  double alpha = 1;
  // The estimates for each k from `least_k` up are averaged.
  int least_k = 1;
  int k = 1;
  // Seeks each point's neighbours in a random part of the larger sample, of the
  // size of the smaller. Otherwise clumps and strands that only the larger
  // resolves pass for a difference.
  bool same_size = false;
};

absl::StatusOr<double> NeighborDivergence(const Points& x, const Points& y,
                                          const BallOptions& options,
                                          const Context& context);

}  // namespace graphinfo
