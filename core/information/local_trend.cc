#include "core/information/local_trend.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace graphinfo {
namespace {

// Rows to each side. The widest loses 0.01 nats to the noise in it.
constexpr std::array<size_t, 8> kReaches = {3, 5, 8, 12, 18, 27, 42, 64};
constexpr size_t kTrialRows = 1000;

double Predict(std::span<const double> places, std::span<const double> values,
               size_t row, size_t reach) {
  const size_t first =
      std::min(row - std::min(row, reach), places.size() - 2 * reach - 1);
  const size_t last = first + 2 * reach;
  const double radius =
      1.1 * std::max(places[row] - places[first], places[last] - places[row]);
  const double scale = radius > 0 ? 1 / radius : 0;
  // The weighted sums of u^p, and of the value times u^p.
  std::array<double, 5> s{};
  std::array<double, 3> v{};
  for (size_t i = first; i <= last; ++i) {
    if (i == row) continue;
    const double u = (places[i] - places[row]) * scale;
    double term = 1 - u * u;
    for (size_t p = 0; p < s.size(); ++p, term *= u) {
      s[p] += term;
      if (p < v.size()) v[p] += term * values[i];
    }
  }
  // Cramer's rule for the height at u = 0. A ridge on the slope and the bend
  // leaves the mean where the places are bunched.
  constexpr double kRidge = 1e-4;
  const double slope = s[2] + kRidge;
  const double bend = s[4] + kRidge;
  const double a = slope * bend - s[3] * s[3];
  const double b = s[2] * s[3] - s[1] * bend;
  const double c = s[1] * s[3] - s[2] * slope;
  return (a * v[0] + b * v[1] + c * v[2]) / (a * s[0] + b * s[1] + c * s[2]);
}

}  // namespace

absl::StatusOr<Matrix<double>> LocalTrend(std::span<const double> places,
                                          std::span<const double> values,
                                          const Context& context) {
  const size_t n = places.size();
  const auto error = [&](size_t reach) -> double {
    if (2 * reach >= n) return INFINITY;
    double sum = 0;
    for (size_t i = 0; i < n; i += 1 + n / kTrialRows)
      sum += std::abs(values[i] - Predict(places, values, i, reach));
    return sum;
  };
  std::array<double, kReaches.size()> errors{};
  std::ranges::transform(kReaches, errors.begin(), error);
  const size_t reach =
      kReaches[std::ranges::min_element(errors) - errors.begin()];
  Matrix<double> trend(n, 1);
  RETURN_IF_ERROR(context.ParallelEach(n, 2 * reach, [&](size_t i) {
    trend(i, 0) = Predict(places, values, i, reach);
  }));
  return trend;
}

}  // namespace graphinfo
