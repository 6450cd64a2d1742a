#include "core/linalg/lanczos.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/random.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/vectors.h"

namespace graphinfo {

Lanczos::Lanczos(std::vector<double> start)
    : current_(std::move(start)),
      previous_(current_.size()),
      next_(current_.size()),
      start_length_(std::sqrt(Dot(current_, current_))),
      exhausted_(start_length_ == 0) {
  if (exhausted_) return;
  for (double& entry : current_) entry /= start_length_;
}

absl::Status Lanczos::Step(SymmetricMap map) {
  RETURN_IF_ERROR(map(current_.data(), next_.data()));
  const double before = beside_.empty() ? 0 : beside_.back();
  const double along = Dot(next_, current_);
  for (size_t i = 0; i < next_.size(); ++i)
    next_[i] -= along * current_[i] + before * previous_[i];
  const double length = std::sqrt(Dot(next_, next_));
  diagonal_.push_back(along);
  beside_.push_back(length);
  scale_ = std::max(scale_, std::abs(along) + before);
  exhausted_ = length <= 1e-13 * scale_;
  if (exhausted_) return absl::OkStatus();
  for (const double factor = 1 / length; double& entry : next_) entry *= factor;
  previous_.swap(current_);
  current_.swap(next_);
  return absl::OkStatus();
}

absl::StatusOr<Radius> SpectralRadius(SymmetricMap map,
                                      std::vector<double> start,
                                      const RadiusOptions& options) {
  constexpr double kExactWork = 2e8;
  constexpr double kMostWork = 1e10;
  constexpr size_t kLeastSteps = 12;
  Lanczos lanczos(std::move(start));
  Radius radius;
  for (size_t steps = 1, due = 4; !lanczos.exhausted(); ++steps) {
    RETURN_IF_ERROR(lanczos.Step(map));
    if (steps < due && !lanczos.exhausted()) continue;
    due = steps + 1 + steps / 16;
    // An end that is still moving may yet overtake the other.
    double reach = radius.value = 0;
    for (const size_t rank : {size_t{0}, steps - 1}) {
      ASSIGN_OR_RETURN(
          const TridiagonalPair end,
          TridiagonalEigenpair(lanczos.diagonal(), lanczos.beside(), rank));
      radius.value = std::max(radius.value, std::abs(end.value));
      reach = std::max(reach, std::abs(end.value) +
                                  std::abs(end.last) * lanczos.beside().back());
    }
    radius.error = reach - radius.value;
    const double work = static_cast<double>(steps) * (options.cost + 1e4);
    const bool rough =
        radius.error <
        1e-3 * (options.below_one ? 1 - radius.value : radius.value);
    if (radius.error < 1e-10 * (options.below_one ? 1 : radius.value) ||
        (steps >= kLeastSteps && rough &&
         (options.rough || work > kExactWork)) ||
        (steps > 200 && work > kMostWork))
      break;
  }
  return radius;
}

std::vector<double> RandomStart(size_t size) {
  RandomStream random(0, "lanczos");
  std::vector<double> start(size);
  for (double& entry : start) entry = random.Uniform() - 0.5;
  return start;
}

}  // namespace graphinfo
