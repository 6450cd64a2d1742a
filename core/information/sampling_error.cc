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
constexpr double kStudentQuantile =
    2.228;  // 97.5%, on kPairs degrees of freedom.

}  // namespace

absl::StatusOr<std::optional<double>> SamplingVariance(
    size_t n, size_t d,
    absl::FunctionRef<absl::StatusOr<double>(std::span<const uint32_t>)>
        statistic,
    uint64_t seed, const Context& context) {
  const size_t size = std::min(n / 2, std::max<size_t>(1000, 20 * d));
  std::array<double, kPairs> differences{};
  RETURN_IF_ERROR(context.ParallelFor(kPairs, 1, [&](size_t pair, size_t) {
    const std::vector<uint32_t> rows =
        RandomStream(seed, "subsamples", pair).Choose(2 * size, n);
    differences[pair] = statistic(std::span(rows).first(size)).value_or(NAN) -
                        statistic(std::span(rows).last(size)).value_or(NAN);
  }));
  const double squares = std::inner_product(
      differences.begin(), differences.end(), differences.begin(), 0.0);
  if (!std::isfinite(squares) || size < 3) return std::nullopt;
  return squares / (2 * kPairs) * static_cast<double>(size) /
         static_cast<double>(n);
}

std::optional<Interval> IntervalAround(double value,
                                       std::optional<double> variance,
                                       Context& context) {
  if (!variance) {
    context.Warn("no_interval",
                 "half of the rows are too few for an estimate, so there is no "
                 "interval");
    return std::nullopt;
  }
  const double reach = kStudentQuantile * std::sqrt(*variance);
  return Interval{value - reach, value + reach};
}

}  // namespace graphinfo
