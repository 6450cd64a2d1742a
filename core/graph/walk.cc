#include "core/graph/walk.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

// An eigenvalue this near to 1 cannot be told from it.
constexpr double kNearlyOne = 1 - 1e-12;

// Replaces c with T c, for the tridiagonal matrix so far.
void Advance(const Lanczos& lanczos, std::vector<double>& c) {
  const std::vector<double>& beside = lanczos.beside();
  double above = 0;
  for (size_t i = 0; i < c.size(); ++i) {
    const double below = i + 1 < c.size() ? beside[i] * c[i + 1] : 0;
    const double own =
        std::exchange(c[i], above + lanczos.diagonal()[i] * c[i] + below);
    above = beside[i] * own;
    if (std::abs(c[i]) < 1e-200) c[i] = 0;  // Subnormal numbers are slow.
  }
}

std::vector<double> FirstAxis(size_t size) {
  std::vector<double> axis(size);
  if (size > 0) axis[0] = 1;
  return axis;
}

// Bounds the error of the powers up to `steps`, by all that leaves the basis.
double Leak(const Lanczos& lanczos, int steps) {
  std::vector<double> c = FirstAxis(lanczos.diagonal().size());
  double leak = 0;
  for (int k = 0; k < steps; ++k) {
    leak += std::abs(c.back());
    Advance(lanczos, c);
  }
  return leak * lanczos.beside().back();
}

}  // namespace

std::optional<double> MixingAtLeast(const Radius& second, double tolerance) {
  if (second.value > kNearlyOne) return std::nullopt;
  return second.value / (1 - second.value) * std::log(1 / (2 * tolerance));
}

std::optional<double> MixingAtMost(const Radius& second, double least_share,
                                   double tolerance) {
  const double most = second.value + second.error;
  if (most > kNearlyOne) return std::nullopt;
  return std::max(1.0,
                  std::ceil(std::log(2 * tolerance * std::sqrt(least_share)) /
                            std::log(most)));
}

absl::StatusOr<Walk> Walk::Make(SymmetricMap adjacency, size_t size) {
  Walk walk(adjacency);
  walk.degrees_.resize(size);
  RETURN_IF_ERROR(
      adjacency(std::vector<double>(size, 1).data(), walk.degrees_.data()));
  const double volume =
      std::accumulate(walk.degrees_.begin(), walk.degrees_.end(), 0.0);
  for (const double degree : walk.degrees_) {
    walk.inverse_roots_.push_back(degree > 0 ? 1 / std::sqrt(degree) : 0);
    walk.stationary_.push_back(degree > 0 ? std::sqrt(degree / volume) : 0);
  }
  return walk;
}

double Walk::RemoveStationary(std::span<double> x) const {
  const double along = Dot(x, stationary_);
  for (size_t i = 0; i < x.size(); ++i) x[i] -= along * stationary_[i];
  return along;
}

absl::Status Walk::Transient(const double* x, double* y) const {
  std::vector<double> scaled = inverse_roots_;
  for (size_t i = 0; i < scaled.size(); ++i) scaled[i] *= x[i];
  RETURN_IF_ERROR(adjacency_(scaled.data(), y));
  for (size_t i = 0; i < scaled.size(); ++i) y[i] *= inverse_roots_[i];
  RemoveStationary({y, scaled.size()});
  return absl::OkStatus();
}

absl::StatusOr<std::optional<double>> Walk::Mixing(double tolerance,
                                                   double cost) const {
  const double root = std::ranges::min(stationary_);
  if (root == 0) return std::nullopt;
  ASSIGN_OR_RETURN(
      const Radius second,
      SpectralRadius(
          [&](const double* x, double* y) { return Transient(x, y); },
          RandomStart(degrees_.size()),
          {.cost = cost, .below_one = true, .rough = true}));
  return MixingAtMost(second, root * root, tolerance);
}

absl::Status Walk::Spread(
    std::span<const double> start, std::span<const int> steps,
    absl::FunctionRef<void(size_t, std::span<const double>)> visit) const {
  const size_t n = degrees_.size();
  std::vector<double> x = inverse_roots_;
  for (size_t i = 0; i < n; ++i) x[i] *= start[i];
  const double lasting = RemoveStationary(x);
  Lanczos lanczos(x);
  std::vector<std::vector<double>> basis;
  for (size_t due = 0; !lanczos.exhausted();) {
    basis.push_back(lanczos.vector());
    RETURN_IF_ERROR(lanczos.Step(
        [&](const double* from, double* to) { return Transient(from, to); }));
    if (basis.size() < due) continue;
    due = basis.size() + basis.size() / 16;
    if (Leak(lanczos, steps.back()) * lanczos.start_length() <= 1e-8 * lasting)
      break;
  }

  std::vector<double> c = FirstAxis(basis.size());
  int taken = 0;
  for (size_t index = 0; index < steps.size(); ++index) {
    for (; taken < steps[index]; ++taken) Advance(lanczos, c);
    for (size_t i = 0; i < n; ++i) x[i] = lasting * stationary_[i];
    for (size_t j = 0; j < basis.size(); ++j) {
      const double amount = c[j] * lanczos.start_length();
      for (size_t i = 0; i < n; ++i) x[i] += amount * basis[j][i];
    }
    for (size_t i = 0; i < n; ++i)
      x[i] =
          degrees_[i] > 0 ? x[i] * degrees_[i] * inverse_roots_[i] : start[i];
    visit(index, x);
  }
  return absl::OkStatus();
}

}  // namespace graphinfo
