#include "core/information/levels.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <span>

#include "core/base/order.h"
#include "core/base/quantile.h"

namespace graphinfo {
namespace {

// A quantile of value(i) over i in [0, count), from about 1000 of them.
double SampledQuantile(size_t count, double share,
                       absl::FunctionRef<double(size_t)> value) {
  std::vector<double> sample;
  for (size_t i = 0; i < count; i += count / 1000 + 1)
    sample.push_back(value(i));
  return Quantile(sample, share);
}

// For each block of `block` levels, the least gap in it or a block beside it.
std::vector<double> LeastGaps(std::span<const double> values, size_t block) {
  std::vector<double> least(values.size() / block + 1,
                            std::numeric_limits<double>::infinity());
  for (size_t b = 0; b < least.size(); ++b) {
    const size_t end = std::min((b + 2) * block, values.size() - 1);
    for (size_t i = b > 0 ? (b - 1) * block : 0; i < end; ++i) {
      least[b] = std::min(least[b], values[i + 1] - values[i]);
    }
  }
  return least;
}

// Whether `single` is the short decimal `decimal` as single precision holds it.
bool IsSingleOf(double single, double decimal) {
  if (static_cast<float>(decimal) != single) return false;
  std::array<char, 32> digits{};
  const char* end =
      std::to_chars(digits.begin(), digits.end(), static_cast<float>(single))
          .ptr;
  double meant = 0;
  std::from_chars(digits.data(), end, meant);
  return meant != single &&
         std::abs(meant - decimal) <= 0x1p-50 * std::abs(decimal);
}

}  // namespace

double Levels::Median() const {
  size_t level = 0;
  for (size_t seen = counts[0]; 2 * seen < of_row.size();)
    seen += counts[++level];
  return values[level];
}

std::vector<double> Levels::Steps() const {
  std::vector<double> steps(size());
  if (size() == 1) return steps;
  // Evenly spaced levels show their step within a few; others need a wide look.
  size_t block = 4;
  std::vector<double> least = LeastGaps(values, block);
  const double unevenness = SampledQuantile(size() - 1, 0.5, [&](size_t i) {
    return (values[i + 1] - values[i]) / least[i / block];
  });
  if (unevenness > 3.5) {
    block = 48;
    least = LeastGaps(values, block);
  }
  for (size_t i = 0; i < size(); ++i) steps[i] = least[i / block];
  // Equal gaps between full levels are the step, though a finer one is near, as
  // where significant digits pass a power of ten.
  const auto gap = [&](size_t i) { return values[i + 1] - values[i]; };
  constexpr size_t kRun = 6;
  for (size_t i = 0, run = 0; i + 1 < size(); ++i) {
    const bool same = run > 0 && std::abs(gap(i) / gap(i - 1) - 1) < 1e-4;
    run = std::min(counts[i], counts[i + 1]) < 3 ? 0 : same ? run + 1 : 1;
    for (size_t back = 0; run >= kRun && back < kRun; ++back)
      steps[i - back] = std::max(steps[i - back], gap(i));
  }
  return steps;
}

double Levels::Spread() const {
  if (size() == 1) return 0;
  const auto gap = [&](size_t i) { return values[i + 1] - values[i]; };
  const double widest =
      10 * SampledQuantile(size() - 1, size() > 4 ? 0.75 : 0, gap);
  // Welford's recurrence, in units of the widest gap so that nothing overflows.
  double position = 0;
  double seen = 0;
  double mean = 0;
  double squares = 0;
  for (size_t i = 0; i < size(); ++i) {
    if (i > 0) position += std::min(gap(i - 1) / widest, 1.0);
    seen += counts[i];
    const double offset = position - mean;
    mean += offset * (counts[i] / seen);
    squares += counts[i] * offset * (position - mean);
  }
  return widest * std::sqrt(squares / seen);
}

absl::StatusOr<Levels> FindLevels(const Points& x, size_t column,
                                  const Context& context) {
  const size_t n = x.size();
  ASSIGN_OR_RETURN(
      const Buffer<uint32_t> order,
      AscendingOrder(n, [&](size_t i) { return x(i, column); }, context));
  Levels levels{{}, {}, Buffer<uint32_t>(n)};
  levels.values.reserve(n);
  levels.counts.reserve(n);
  const double range = x(order[n - 1], column) - x(order[0], column);
  Buffer<double> sorted(n);
  RETURN_IF_ERROR(context.ParallelEach(
      n, 1, [&](size_t i) { sorted[i] = x(order[i], column); }));
  RETURN_IF_ERROR(context.SerialEach(n, 1, [&](size_t i) {
    const double value = sorted[i];
    const double noise = std::min(0x1p-50 * std::abs(value), 1e-12 * range);
    const double last = i == 0 ? -HUGE_VAL : levels.values.back();
    if (value - last > noise && !IsSingleOf(value, last) &&
        !IsSingleOf(last, value)) {
      levels.values.push_back(value);
      levels.counts.push_back(0);
    }
    ++levels.counts.back();
    levels.of_row[order[i]] = levels.size() - 1;
  }));
  return levels;
}

absl::StatusOr<std::vector<Levels>> FindAllLevels(const Points& x,
                                                  const Context& context) {
  std::vector<Levels> columns(x.dimensions());
  RETURN_IF_ERROR(context.ParallelTry(columns.size(), [&](size_t j) {
    ASSIGN_OR_RETURN(columns[j], FindLevels(x, j, context));
    return absl::OkStatus();
  }));
  return columns;
}

absl::Status Standardize(Matrix<double>& x, const Context& context) {
  for (size_t j = 0; j < x.columns(); ++j) {
    ASSIGN_OR_RETURN(const Levels levels, FindLevels(x, j, context));
    const double centre = levels.Median();
    const double spread = levels.size() > 1 ? levels.Spread() : 1;
    RETURN_IF_ERROR(context.ParallelEach(
        x.rows(), 1, [&](size_t i) { x(i, j) = (x(i, j) - centre) / spread; }));
  }
  return absl::OkStatus();
}

}  // namespace graphinfo
