// Writes core/paths/path_constant_table.inc to standard output, and the
// standard errors beside it; run it with `./dev tables`.
//
// Points of unit density fill a long box. From a source at one end, the median
// cost in a slice grows with its distance, and the constant is the slope over
// the far three quarters, which leaves out the cost of starting and stopping.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

#include "core/base/random.h"
#include "core/paths/shortest_path.h"

namespace graphinfo {
namespace {

constexpr size_t kRepeats = 3;
constexpr size_t kSlices = 24;

struct Box {
  size_t dimensions;
  double length;
  double width;
};
constexpr std::array<Box, 4> kBoxes = {
    {{2, 3000, 200}, {3, 400, 36}, {4, 120, 16}, {5, 56, 9.5}}};

double Slope(const Matrix<double>& x, const Points& ends, size_t end,
             const double* costs, double length) {
  std::array<std::vector<double>, kSlices> slices;
  for (size_t i = 0; i < x.rows(); ++i) {
    const double range = std::sqrt(ReducedDistance<Norm::kEuclidean>(
        x.row(i), ends.row(end), x.columns()));
    if (range < length)
      slices[static_cast<size_t>(range / length * kSlices)].push_back(costs[i]);
  }
  constexpr size_t kFirst = kSlices / 4;
  double product = 0;
  double square = 0;
  for (size_t s = kFirst; s + 1 < kSlices; ++s) {
    const auto median = slices[s].begin() + std::ssize(slices[s]) / 2;
    std::ranges::nth_element(slices[s], median);
    const double offset =
        (static_cast<double>(s) - (kFirst + kSlices - 2) / 2.0) * length /
        kSlices;
    product += offset * *median;
    square += offset * offset;
  }
  return product / square;
}

// The mean and its standard error, over both ends of each of a few samples.
std::pair<double, double> Estimate(const Box& box, double gamma) {
  const size_t d = box.dimensions;
  Matrix<double> ends(2, d);
  std::ranges::fill(ends.values(), box.width / 2);
  ends(0, 0) = 0;
  ends(1, 0) = box.length;
  std::array<double, kRepeats> slopes{};
  for (size_t repeat = 0; repeat < kRepeats; ++repeat) {
    RandomStream random(d, "box", repeat);
    Matrix<double> x(std::llround(box.length * std::pow(box.width, d - 1)), d);
    for (size_t i = 0; i < x.values().size(); ++i)
      x.values()[i] = random.Uniform() * (i % d == 0 ? box.length : box.width);
    Context context;
    const PathLengths lengths = ShortestPaths(x, {.points = Points(ends)}, {},
                                              {.gamma = gamma}, context)
                                    .value();
    for (const size_t end : {0, 1})
      slopes[repeat] +=
          Slope(x, ends, end, lengths.to_rows.row(end), box.length) / 2;
  }
  double mean = 0;
  double variance = 0;
  for (const double slope : slopes) mean += slope / kRepeats;
  for (const double slope : slopes)
    variance += std::pow(slope - mean, 2) / (kRepeats - 1);
  return {mean, std::sqrt(variance / kRepeats)};
}

}  // namespace
}  // namespace graphinfo

int main() {
  std::puts(
      "// Written by tools/path_constants.cc: gamma, then d = 2 to 5.\n{1, {1, "
      "1, 1, 1}},");
  for (const double gamma : {1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.5, 8.0}) {
    double worst = 0;
    std::printf("{%g, {", gamma);
    for (const auto& box : graphinfo::kBoxes) {
      const auto [mean, error] = graphinfo::Estimate(box, gamma);
      std::printf("%.4g%s", mean, box.dimensions < 5 ? ", " : "}},");
      worst = std::max(worst, error / mean);
    }
    std::printf("  // Standard error at most %.1f%%.\n", 100 * worst);
    std::fflush(stdout);
  }
}
