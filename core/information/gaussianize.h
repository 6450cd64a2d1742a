#pragma once

#include <string_view>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"

// Invertible maps, fitted to a sample, that bring it nearer to a Gaussian.
// Neighbour distances see little in high dimension; each map takes one kind of
// structure out of their way and accounts for it in one dimension.

namespace graphinfo {

enum class Step {
  kMargins,  // Each column becomes its normal scores.
  kRadius,   // Distances from a robust centre become a Gaussian's.
  kSources,  // Rotates to independent components, then as kMargins.
  kCurves,   // Takes from a column its curved regression on another.
};
inline constexpr Step kSteps[] = {Step::kMargins, Step::kRadius, Step::kSources,
                                  Step::kCurves};

std::string_view NameOf(Step step);

// A sample after some maps: H(original) = H(points) + log_volume.
struct Mapped {
  Matrix<double> points;
  double log_volume = 0;
  double parameters = 0;  // About how many were fitted.
};

inline absl::Status TooFlat() {
  return absl::FailedPreconditionError("the sample is too flat");
}

// The same result, with that failure put as a fault of the input.
template <typename T>
absl::StatusOr<T> ExplainFlatness(const Points& x, absl::StatusOr<T> result) {
  if (!absl::IsFailedPrecondition(result.status())) return result;
  return Invalid(
      x.name(),
      ": the rows span too many orders of magnitude, or lie too near a curve, "
      "for a density to be measured; look for outliers and no-data markers");
}

// Fails with TooFlat() where the step cannot be taken. Rows
// must be in random order, since some fits read only the first.
absl::StatusOr<Mapped> Apply(Step step, const Points& x,
                             const Context& context);

// Like kMargins, but by broken lines through a few dozen quantiles, so that
// neighbours keep their random spacing.
absl::StatusOr<Mapped> CoarseMargins(const Points& x, const Context& context);

// The same for whitening.
absl::StatusOr<Mapped> Whitening(const Points& x, const Context& context);

// Each value becomes the normal quantile of its rank in its column. Equal
// values rank by row.
absl::StatusOr<Matrix<double>> NormalScores(const Points& x,
                                            const Context& context);

}  // namespace graphinfo
