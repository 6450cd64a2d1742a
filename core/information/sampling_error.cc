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
    const Points& x,
    absl::FunctionRef<absl::StatusOr<double>(const Points&)> statistic,
    uint64_t seed, const Context& context) {
  const size_t d = x.dimensions();
  const size_t size = std::min(x.size() / 2, std::max<size_t>(1000, 20 * d));
  std::array<double, kPairs> differences{};
  RETURN_IF_ERROR(context.ParallelFor(kPairs, 1, [&](size_t pair, size_t) {
    RandomStream random(seed, "subsamples", pair);
    std::vector<uint32_t> rows(std::min(x.size(), 4 * kPairs * size));
    std::iota(rows.begin(), rows.end(), 0);
    Matrix<double> both(2 * size, d);
    for (size_t i = 0; i < both.rows(); ++i) {
      std::swap(rows[i], rows[i + random.Below(rows.size() - i)]);
      std::copy_n(x.row(rows[i]), d, both.row(i));
    }
    differences[pair] =
        statistic(Points(both).First(size)).value_or(NAN) -
        statistic(Points(both).Rows(size, 2 * size)).value_or(NAN);
  }));
  const double squares = std::inner_product(
      differences.begin(), differences.end(), differences.begin(), 0.0);
  if (!std::isfinite(squares)) return std::nullopt;
  return squares / (2 * kPairs) * static_cast<double>(size) /
         static_cast<double>(x.size());
}

Interval IntervalAround(double value, double variance) {
  const double reach = kStudentQuantile * std::sqrt(variance);
  return {value - reach, value + reach};
}

}  // namespace graphinfo
