#include "core/information/fisher.h"

#include <cmath>

#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

constexpr size_t kRows = 4000;
// In the mean and in the log of the standard deviation.
constexpr double kSteps[] = {0.5, 0,   -0.5, 0,    0,   0.3,  0,    -0.3,
                             0.4, 0.2, -0.4, -0.2, 0.4, -0.2, -0.4, 0.2};

Matrix<double> Perturbed() {
  Matrix<double> all(0, 1);
  for (size_t s = 0; s < 8; ++s)
    all = Stacked(all, Moved(Gaussian(kRows, 1, s + 1),
                             std::exp(kSteps[2 * s + 1]), kSteps[2 * s]));
  return all;
}

absl::StatusOr<FisherEstimate> Try(const Points& perturbed,
                                   const Points& steps) {
  Context context;
  return FisherInformation(Gaussian(kRows, 1), perturbed, steps, {}, context);
}

TEST(FisherInformation, MatchesTheGaussianInMeanAndLogScale) {
  const FisherEstimate estimate = Try(Perturbed(), {kSteps, 8, 2}).value();
  const double truth[] = {1, 0, 0, 2};
  for (size_t i = 0; i < 4; ++i) {
    EXPECT_NEAR(estimate.matrix.values()[i], truth[i], 0.15 + 0.1 * truth[i]);
    EXPECT_LT(estimate.lower.values()[i], truth[i]);
    EXPECT_GT(estimate.upper.values()[i], truth[i]);
  }
}

TEST(FisherInformation, IsNotLowForASkewedLawOrALargeChangeOfScale) {
  const auto lognormal = [](uint64_t seed, double shift) {
    Matrix<double> x = Gaussian(kRows, 1, seed);
    for (double& value : x.values()) value = std::exp(value / 2) + shift;
    return x;
  };
  Context context;
  const FisherEstimate skewed =
      FisherInformation(lognormal(0, 0),
                        Stacked(lognormal(1, 0.3), lognormal(2, -0.3)),
                        Column({0.3, -0.3}), {}, context)
          .value();
  const double truth = 5 * std::exp(0.5);  // (1 + 1 / s^2) exp(2 s^2)
  EXPECT_NEAR(skewed.matrix(0, 0), truth, 0.15 * truth);
  EXPECT_GT(skewed.upper(0, 0), truth);

  const Matrix<double> scaled =
      Stacked(Moved(Gaussian(kRows, 1, 1), std::exp(0.7), 0),
              Moved(Gaussian(kRows, 1, 2), std::exp(-0.7), 0));
  EXPECT_NEAR(Try(scaled, Column({0.7, -0.7})).value().matrix(0, 0), 2, 0.25);
}

TEST(FisherInformation, TakesAStepForEachRowInAnyUnits) {
  Matrix<double> steps(8 * kRows, 2);
  for (size_t i = 0; i < steps.values().size(); ++i)
    steps.values()[i] =
        kSteps[i / (2 * kRows) * 2 + i % 2] * (i % 2 == 0 ? 1e6 : 1);
  EXPECT_NEAR(Try(Perturbed(), steps).value().matrix(0, 0) * 1e12,
              Try(Perturbed(), {kSteps, 8, 2}).value().matrix(0, 0), 1e-9);
}

TEST(FisherInformation, StepsThatCannotAnswerAreNamed) {
  const Matrix<double> perturbed = Perturbed();
  EXPECT_TRUE(Fails(Try(perturbed, {kSteps, 2, 2}), "need at least 3"));
  EXPECT_TRUE(Fails(Try(perturbed, {kSteps, 4, 2}), "do not fix every entry"));
  EXPECT_TRUE(Fails(Try(perturbed, {kSteps, 7, 2}), "equal blocks"));
  EXPECT_TRUE(Fails(Try(Moved(perturbed, 1, 50), {kSteps, 8, 2}), "too large"));
}

}  // namespace
}  // namespace graphinfo
