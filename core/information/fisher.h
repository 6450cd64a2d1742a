#pragma once

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/separability.h"

namespace graphinfo {

struct FisherEstimate {
  Matrix<double> matrix;
  // The ends of each entry's 95% interval, widened by what the steps may blur;
  // without rows if there is none.
  Matrix<double> lower;
  Matrix<double> upper;
  // The largest divergence of a perturbed sample. The larger it is, the more
  // the information may have changed within the step.
  double largest_divergence = 0;
};

// The Fisher information F of one observation, from samples at a reference
// parameter and at steps u from it (Berisha and Hero). For small u their
// Henze-Penrose divergence is p q u' F u. Larger steps saturate it, so each is
// turned into the u' F u of two Gaussians that diverge as much, and corrected
// for the shape of the fitted classifier; F is the least squares fit to those,
// made positive semidefinite.
//
// `steps` has a row for each row of `perturbed`, or one for each of the equal
// blocks that it is made of.
absl::StatusOr<FisherEstimate> FisherInformation(
    const Points& reference, const Points& perturbed, const Points& steps,
    const SeparabilityOptions& options, Context& context);

}  // namespace graphinfo
