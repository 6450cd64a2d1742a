#include "core/information/persistence.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace graphinfo {
namespace {

// Centres the values, and returns the last lag before they decorrelate.
size_t LagOf(std::vector<double>& values, const Context& context) {
  const size_t n = values.size();
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) /
                      static_cast<double>(n);
  for (double& value : values) value -= mean;
  const auto covariance = [&](size_t lag) {
    return std::abs(context.Sum(
        n - lag, [&](size_t i) { return values[i] * values[i + lag]; }));
  };
  const double faint = covariance(0) * std::max(0.1, 3 / std::sqrt(n));
  size_t last = 0;
  // A series that swings passes through 0, so one faint lag is not the end.
  for (size_t lag = 1; lag <= std::min(n / 8, 2 * last + 2);
       lag += lag / 8 + 1) {
    if (covariance(lag) > faint) last = lag;
  }
  return last;
}

// Whether four moves in five over that lag go the same way.
bool Climbs(const Points& x, size_t column, size_t lag) {
  size_t rises = 0;
  size_t falls = 0;
  for (size_t i = lag; i < x.size(); ++i) {
    rises += x(i, column) > x(i - lag, column) ? 1 : 0;
    falls += x(i, column) < x(i - lag, column) ? 1 : 0;
  }
  return 4 * std::min(rises, falls) <= std::max(rises, falls);
}

}  // namespace

absl::StatusOr<size_t> PersistenceLag(const Points& series,
                                      const Context& context) {
  std::vector<size_t> lags(series.dimensions());
  RETURN_IF_ERROR(context.ParallelFor(lags.size(), 1, [&](size_t j, size_t) {
    std::vector<double> values(series.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = series(i, j);
    lags[j] = LagOf(values, context);
    for (double& value : values) value = std::abs(value);
    lags[j] = std::max(lags[j], LagOf(values, context));
  }));
  return std::ranges::max(lags);
}

bool Wanders(const Points& x) {
  const size_t n = std::min<size_t>(x.size(), 2000);
  size_t rises = 0;
  size_t short_steps = 0;
  for (size_t i = 1; i < n; ++i) {
    rises += x(i, 0) > x(i - 1, 0) ? 1 : 0;
    short_steps += std::abs(x(i, 0) - x(i - 1, 0)) <
                           std::abs(x(i, 0) - x((i + n / 3) % n, 0))
                       ? 1
                       : 0;
  }
  return n >= 100 && 6 * short_steps > 5 * n && 5 * rises > n &&
         5 * rises < 4 * n;
}

bool Remembers(const Points& x) {
  const size_t n = std::min<size_t>(x.size(), 5000);
  for (size_t j = 0; n >= 50 && j < x.dimensions(); ++j) {
    double nearer = 0;
    double further = 0;
    for (size_t i = 4; i < n; ++i) {
      const double step = x(i, j) - x(i - 1, j);
      const double stride = std::abs(x(i, j) - x(i - 4, j));
      nearer += std::abs(step) < stride ? 1 : 0;
      further += std::abs(step) > stride ? 1 : 0;
    }
    const double told = nearer + further;
    if (nearer - further > std::max(0.15 * told, 3 * std::sqrt(told)) &&
        std::ranges::none_of(
            std::array<size_t, 3>{1, 12, n / 25},
            [&](size_t lag) { return Climbs(x.First(n), j, lag); }))
      return true;
  }
  return false;
}

Runs RunsOf(const Points& classes) {
  const auto n = static_cast<double>(classes.size());
  std::vector<double> sizes;
  double changes = 0;
  for (size_t i = 0; i < classes.size(); ++i) {
    const auto label = static_cast<size_t>(classes(i, 0));
    sizes.resize(std::max(sizes.size(), label + 1));
    ++sizes[label];
    changes += i > 0 && classes(i, 0) != classes(i - 1, 0) ? 1 : 0;
  }
  const double by_chance =
      n -
      std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0) / n;
  if (changes >
      by_chance - std::max(0.15 * by_chance, 3 * std::sqrt(by_chance)))
    return Runs::kShort;
  return changes < 2 * static_cast<double>(sizes.size()) ? Runs::kSorted
                                                         : Runs::kLong;
}

bool Diffuses(const Points& x) {
  const size_t n = std::min<size_t>(x.size(), 2000);
  const auto squares = [&](size_t lag) {
    double sum = 0;
    for (size_t i = 16; i < n; ++i) sum += std::pow(x(i, 0) - x(i - lag, 0), 2);
    return sum;
  };
  return std::ranges::all_of(std::array{1, 4}, [&](size_t lag) {
    const double growth = squares(4 * lag) / squares(lag);
    return growth > 2 && growth < 6;
  });
}

}  // namespace graphinfo
