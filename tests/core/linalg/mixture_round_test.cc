#include "core/linalg/mixture_round.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "tests/core/spatial/vector_targets.h"
#include "tests/support/clouds.h"

namespace graphinfo {
namespace {

// With that variance in each column, and a correlation of one half.
MixturePart Part(size_t d, double share, double centre, double variance) {
  Matrix<double> covariance(d, d);
  for (size_t cell = 0; cell < d * d; ++cell)
    covariance.values()[cell] = cell % (d + 1) == 0 ? variance : variance / 2;
  return {share,
          *Ellipsoid::Of(std::vector(d, centre), std::move(covariance), 1)};
}

// Times its share, from the closed forms for equal correlations.
double Density(std::span<const double> x, double share, double centre,
               double variance) {
  const auto d = static_cast<double>(x.size());
  double sum = 0;
  double squares = 0;
  for (const double value : x) {
    sum += value - centre;
    squares += (value - centre) * (value - centre);
  }
  return share * std::exp((sum * sum / (d + 1) - squares) / variance) /
         std::sqrt(std::pow(std::numbers::pi * variance, d) * (d + 1));
}

void ExpectTextbookStep(size_t n, size_t d) {
  const Matrix<double> x = Gaussian(n, d);
  std::vector<MixturePart> parts;
  parts.push_back(Part(d, 0.3, 0.5, 1));
  parts.push_back(Part(d, 0.7, -0.2, 2));
  const MixtureRound round = QuickRound(x, parts, 0.25, 1).value();
  double surprise = 0;
  double weight = 0;
  double sum = 0;
  double squares = 0;
  for (size_t i = 0; i < n; ++i) {
    const double first = Density({x.row(i), d}, 0.3, 0.5, 1);
    const double both = first + Density({x.row(i), d}, 0.7, -0.2, 2);
    surprise -= std::log(both);
    weight += first / both;
    sum += first / both * x(i, d - 1);
    squares += first / both * std::pow(x(i, d - 1), 2);
  }
  const Ellipsoid& shape = round.shapes.at(0);
  double variance = 0;
  for (size_t j = 0; j < d; ++j)
    variance += std::pow(shape.root()(d - 1, j), 2);
  EXPECT_NEAR(round.surprise / surprise, 1, 1e-5);
  EXPECT_NEAR(shape.weight() / weight, 1, 1e-5);
  EXPECT_NEAR(shape.mean()[d - 1], sum / weight, 1e-5);
  EXPECT_NEAR(variance, squares / weight - std::pow(sum / weight, 2) + 0.25,
              1e-5);
}

TEST(QuickRound, IsTheTextbookStepOfEm) {
  ForEachVectorTarget([] {
    for (const size_t d : {1, 2, 3, 4, 7}) ExpectTextbookStep(251 + d, d);
  });
}

TEST(QuickRound, DeclinesWhatFloatsCannotResolve) {
  std::vector<MixturePart> parts;
  parts.push_back(Part(2, 1, 0, 1));
  EXPECT_FALSE(QuickRound(Moved(Gaussian(200, 2), 1e-6, 1), parts, 0, 1));
  parts[0] = Part(2, 1, 1e5, 1);
  EXPECT_FALSE(QuickRound(Moved(Gaussian(200, 2), 1, 1e5), parts, 0, 1));
}

}  // namespace
}  // namespace graphinfo
