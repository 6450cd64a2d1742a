#include "core/information/straighten.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/information/broken_lines.h"
#include "core/linalg/dense.h"

namespace graphinfo {
namespace {

constexpr size_t kMaxFittingRows = 4000;

// The regression of every column on one.
struct Regression {
  Regression(const Points& rows, size_t source)
      : source(source),
        lines(rows, source, static_cast<size_t>(1.5 * std::cbrt(rows.size()))),
        gains(rows.dimensions()) {
    if (lines.size() < 3) return;
    Matrix<double> curved(rows.size(), lines.size());
    Matrix<double> straight(rows.size(), 2);
    std::ranges::fill(curved.values(), 0);
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto [piece, along] = lines.Locate(rows(i, source));
      curved(i, piece) = 1 - along;
      curved(i, piece + 1) = along;
      straight(i, 0) = 1;
      straight(i, 1) = rows(i, source);
    }
    heights = LeastSquares(curved, rows);
    const Matrix<double> curve = Product(curved, heights);
    const Matrix<double> line = Product(straight, LeastSquares(straight, rows));
    for (size_t j = 0; j < rows.dimensions(); ++j) {
      // Mean absolute errors, which one far point cannot rule.
      double from_line = 0;
      double from_curve = 0;
      for (size_t i = 0; i < rows.size(); ++i) {
        from_line += std::abs(rows(i, j) - line(i, j));
        from_curve += std::abs(rows(i, j) - curve(i, j));
      }
      if (j != source) gains[j] = std::log(from_line / from_curve);
    }
  }

  size_t source;
  BrokenLines lines;
  Matrix<double> heights;     // At each knot, for each column.
  std::vector<double> gains;  // In nats, of the curve over the line.
};

}  // namespace

absl::StatusOr<Mapped> Straighten(const Points& x, const Context& context) {
  const size_t d = x.dimensions();
  Mapped mapped{{x.size(), d}};
  // Each column in units of its mean deviation, for the sake of the fits.
  for (size_t j = 0; j < d; ++j) {
    const double scale = context.Sum(x.size(), [&](size_t i) {
      return std::abs(x(i, j) - x(0, j));
    }) / static_cast<double>(x.size());
    RETURN_IF_ERROR(context.ParallelEach(x.size(), 1, [&](size_t i) {
      mapped.points(i, j) = (x(i, j) - x(0, j)) / scale;
    }));
    mapped.log_volume += std::log(scale);
  }
  const Points rows = Points(mapped.points).First(kMaxFittingRows);
  struct Pair {
    double gain;
    size_t source;
    size_t target;
  };
  std::vector<Pair> pairs(d * d);
  RETURN_IF_ERROR(context.ParallelFor(d, 1, [&](size_t source, size_t) {
    const Regression fit(rows, source);
    for (size_t j = 0; j < d; ++j)
      pairs[source * d + j] = {fit.gains[j], source, j};
  }));
  const double worthwhile =
      0.01 + 4 * std::cbrt(rows.size()) / static_cast<double>(rows.size());
  std::erase_if(pairs,
                [&](const Pair& pair) { return !(pair.gain > worthwhile); });
  std::ranges::stable_sort(pairs, std::greater(), &Pair::gain);
  pairs.resize(std::min(pairs.size(), 2 * d));

  for (const Pair& pair : pairs) {
    // An earlier shear may have changed either column.
    const Regression fit(rows, pair.source);
    if (!(fit.gains[pair.target] > std::max(worthwhile, pair.gain / 2)))
      continue;
    RETURN_IF_ERROR(context.ParallelEach(x.size(), 8, [&](size_t i) {
      const auto [piece, along] =
          fit.lines.Locate(mapped.points(i, pair.source));
      mapped.points(i, pair.target) -=
          std::lerp(fit.heights(piece, pair.target),
                    fit.heights(piece + 1, pair.target), along);
    }));
    mapped.parameters += static_cast<double>(fit.lines.size());
  }
  return mapped;
}

}  // namespace graphinfo
