#include "core/information/sampling_error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/base/random.h"

namespace graphinfo {
namespace {

constexpr size_t kPairs = 10;
// 97.5%, on kPairs degrees of freedom.
constexpr double kStudentQuantile = 2.228;

// Two subsamples, one after the other.
std::vector<uint32_t> PairOf(const Subsampling& plan, size_t size,
                             size_t pair) {
  RandomStream random(plan.seed, "subsamples", pair);
  if (plan.window == 0) return random.Choose(2 * size, plan.rows);
  std::vector<uint32_t> rows(2 * size);
  const size_t first = random.Below(plan.rows);
  for (size_t i = 0; i < rows.size(); ++i)
    rows[i] = (first + i % size + i / size * (plan.rows / 2)) % plan.rows;
  return rows;
}

}  // namespace

Interval Interval::Within(double lowest, double highest) const {
  return {std::clamp(lower, lowest, highest),
          std::clamp(upper, lowest, highest)};
}

absl::StatusOr<std::optional<Subsampled>> Subsample(const Subsampling& plan,
                                                    RowStatistic statistic,
                                                    const Context& context) {
  const size_t size =
      std::min(plan.rows / 2,
               std::max({size_t{1000}, 20 * plan.columns, 20 * plan.window,
                         200 * plan.rows / plan.rarest}));
  if (size < 3) return std::nullopt;
  std::array<std::array<double, 2>, kPairs> values{};
  RETURN_IF_ERROR(context.ParallelFor(kPairs, 1, [&](size_t pair, size_t) {
    const std::vector<uint32_t> rows = PairOf(plan, size, pair);
    values[pair] = {statistic(std::span(rows).first(size)).value_or(NAN),
                    statistic(std::span(rows).last(size)).value_or(NAN)};
  }));
  Subsampled spread{0, 0,
                    static_cast<double>(size) / static_cast<double>(plan.rows)};
  for (const auto [a, b] : values) {
    spread.variance += (a - b) * (a - b) / (2 * kPairs) * spread.share;
    spread.mean += (a + b) / (2 * kPairs);
  }
  return std::isfinite(spread.variance) ? std::optional(spread) : std::nullopt;
}

std::optional<Interval> IntervalAround(double value,
                                       const std::optional<Subsampled>& spread,
                                       Context& context, Interval range) {
  if (!spread) {
    context.Warn("no_interval",
                 "half of the rows are too few for an estimate, so there is no "
                 "interval");
    return std::nullopt;
  }
  const double reach = kStudentQuantile * std::sqrt(spread->variance);
  return Interval{value - reach, value + reach}.Within(range.lower,
                                                       range.upper);
}

}  // namespace graphinfo
