#include "core/information/straighten.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "core/information/broken_lines.h"
#include "core/linalg/dense.h"

namespace graphinfo {
namespace {

constexpr size_t kMaxFittingRows = 4000;

// A piece between two knots, and how far along it a row is.
using Place = std::pair<size_t, double>;

// The least squares heights of every column at each of the knots.
Matrix<double> FitHeights(const Points& rows, std::span<const Place> places,
                          size_t knots) {
  auto squares = Matrix<double>::Zeros(knots, knots);
  auto sums = Matrix<double>::Zeros(knots, rows.dimensions());
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto [piece, along] = places[i];
    squares(piece, piece) += (1 - along) * (1 - along);
    squares(piece + 1, piece + 1) += along * along;
    squares(piece, piece + 1) = squares(piece + 1, piece) +=
        along * (1 - along);
    for (size_t j = 0; j < rows.dimensions(); ++j) {
      sums(piece, j) += (1 - along) * rows(i, j);
      sums(piece + 1, j) += along * rows(i, j);
    }
  }
  return SolveNormalEquations(squares, sums);
}

double HeightAt(const Matrix<double>& heights, Place place, size_t column) {
  const double start = heights(place.first, column);
  return start + place.second * (heights(place.first + 1, column) - start);
}

// Of each column. Absolute ones, which one far point cannot rule.
std::vector<double> Errors(const Points& rows, std::span<const Place> places,
                           const Matrix<double>& heights) {
  std::vector<double> errors(rows.dimensions());
  for (size_t j = 0; j < rows.dimensions(); ++j) {
    double sum = 0;
    for (size_t i = 0; i < rows.size(); ++i)
      sum += std::abs(rows(i, j) - HeightAt(heights, places[i], j));
    errors[j] = sum;
  }
  return errors;
}

// The regression of every column on one.
struct Regression {
  Regression(const Points& rows, size_t source)
      : lines(rows, source, static_cast<size_t>(1.5 * std::cbrt(rows.size()))),
        gains(rows.dimensions()) {
    if (lines.size() < 3) return;
    std::vector<Place> curved(rows.size());
    std::vector<Place> straight(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      curved[i] = lines.Locate(rows(i, source));
      straight[i] = {0, rows(i, source)};
    }
    heights = FitHeights(rows, curved, lines.size());
    const std::vector<double> from_curve = Errors(rows, curved, heights);
    const std::vector<double> from_line =
        Errors(rows, straight, FitHeights(rows, straight, 2));
    for (size_t j = 0; j < rows.dimensions(); ++j) {
      if (j != source) gains[j] = std::log(from_line[j] / from_curve[j]);
    }
  }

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
      mapped.points(i, pair.target) -=
          HeightAt(fit.heights, fit.lines.Locate(mapped.points(i, pair.source)),
                   pair.target);
    }));
    mapped.parameters += static_cast<double>(fit.lines.size());
  }
  return mapped;
}

}  // namespace graphinfo
