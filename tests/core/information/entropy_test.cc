#include "core/information/entropy.h"

#include <cmath>
#include <numbers>

#include "core/information/mst_constant.h"
#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

using enum EntropyEstimator;
using enum EntropyKind;
using std::numbers::pi;

const double kNormalEntropy = std::log(2 * pi * std::numbers::e) / 2;

double Value(const Matrix<double>& x, const EntropyOptions& options = {}) {
  Context context;
  return Entropy(x, options, context).value().value;
}

absl::StatusOr<EntropyEstimate> Try(const Matrix<double>& x,
                                    const EntropyOptions& options = {}) {
  Context context;
  return Entropy(x, options, context);
}

// Correlation 0.6, so the entropy is 2.615.
Matrix<double> Pair(size_t n = 2000) {
  Matrix<double> x = Gaussian(n, 2);
  for (size_t i = 0; i < n; ++i) x(i, 1) = 0.6 * x(i, 0) + 0.8 * x(i, 1);
  return x;
}

TEST(Entropy, KthNeighborMatchesAHandCount) {
  // Neighbour distances 1, 1, 2; psi(3) - psi(1) = 3/2; the unit ball is 2.
  EXPECT_NEAR(Value(Column({0, 1, 3}), {.estimator = kKnn, .neighbors = {1}}),
              1.5 + std::log(2) + std::log(2) / 3, 1e-14);
}

TEST(Entropy, ShannonOfAGaussianForEachDimensionKAndNorm) {
  for (size_t d = 1; d <= 5; ++d) {
    const Matrix<double> x = Gaussian(20'000, d, d);
    for (const Norm norm : {Norm::kEuclidean, Norm::kMax}) {
      for (const int k : {1, 3, 10}) {
        EXPECT_NEAR(Value(x, {.estimator = kKnn, .neighbors = {k, norm}}),
                    d * kNormalEntropy, 0.02 + 0.02 * d)
            << "d=" << d << " k=" << k;
      }
    }
  }
}

TEST(Entropy, EveryEstimatorMatchesTheGaussianClosedForms) {
  const Matrix<double> x = Gaussian(100'000, 2);
  for (const EntropyEstimator estimator : {kAuto, kKnn, kKnnGraph, kMst}) {
    SCOPED_TRACE(static_cast<int>(estimator));
    EXPECT_NEAR(Value(x, {.estimator = estimator}), 2 * kNormalEntropy, 0.01);
    for (const double alpha : {0.8, 1.3}) {
      if (estimator == kMst && alpha > 1) continue;
      const double integral = std::pow(2 * pi, 1 - alpha) / alpha;
      const double tolerance = 0.012;
      EXPECT_NEAR(Value(x, {kRenyi, alpha, estimator}),
                  std::log(integral) / (1 - alpha), tolerance);
      EXPECT_NEAR(Value(x, {kTsallis, alpha, estimator}),
                  (integral - 1) / (1 - alpha), tolerance * integral);
    }
  }
}

// Small alpha weighs unseen tails, so its closed form needs a bounded support.
TEST(Entropy, OrderOneHalfMatchesTheBetaClosedForm) {
  for (const size_t d : {1, 2}) {
    // The median of three uniforms is Beta(2, 2).
    Matrix<double> three = Cloud("uniform", 200'000 * d, 3);
    Matrix<double> x(200'000, d);
    for (size_t i = 0; i < three.rows(); ++i) {
      std::sort(three.row(i), three.row(i + 1));
      x.values()[i] = three(i, 1);
    }
    for (const EntropyEstimator estimator : {kKnn, kKnnGraph, kMst}) {
      EXPECT_NEAR(Value(x, {kRenyi, 0.5, estimator}),
                  2 * d * std::log(std::sqrt(6) * pi / 8), 0.006);
    }
  }
}

TEST(Entropy, RenyiTendsToShannon) {
  const Matrix<double> x = Gaussian(3000, 3);
  for (const EntropyEstimator estimator : {kKnn, kKnnGraph, kMst}) {
    EXPECT_NEAR(Value(x, {kRenyi, 1 - 1e-12, estimator}),
                Value(x, {.estimator = estimator}), 2e-4);
  }
}

TEST(MstConstant, MatchesMeasurementsOnTheTorus) {
  struct Measured {
    double d, gamma, beta;
  };
  // By Prim's algorithm on 4,000 points of the flat torus.
  for (const auto [d, gamma, beta] : {Measured{2, 1, 0.6459},
                                      {3, 1, 0.6452},
                                      {3, 1.5, 0.5378},
                                      {4, 2, 0.4831},
                                      {5, 1, 0.7135},
                                      {10, 1, 0.8985},
                                      {10, 5, 0.641}}) {
    const double ball = std::pow(pi, d / 2) / std::tgamma(d / 2 + 1);
    const double s = gamma / d;
    EXPECT_NEAR(
        std::pow(std::exp(MstVolumeConstant(static_cast<size_t>(d), s)) / ball,
                 s),
        beta, 0.005 * beta)
        << d;
  }
}

TEST(Entropy, FollowsUnitsAndIgnoresOffsetsAndRowOrder) {
  const Matrix<double> x = Pair();
  const double plain = Value(x);
  EXPECT_NEAR(plain, 2.615, 0.06);
  EXPECT_NEAR(Value(Moved(x, 1e6, 0, 1)), plain + std::log(1e6), 1e-9);
  EXPECT_NEAR(Value(Moved(x, 1e-200, 0)), plain + 2 * std::log(1e-200), 1e-9);
  EXPECT_NEAR(Value(Moved(x, 1, 1e9)), plain, 1e-3);
  const Matrix<double> rounded = Rounded(x, 0.1);
  EXPECT_EQ(Value(Shuffled(rounded, 1)), Value(rounded));
}

TEST(Entropy, IgnoresThreadCount) {
  const Matrix<double> x = Rounded(Pair(70'000), 0.01);
  const auto value = [&] { return Value(x); };
  EXPECT_EQ(OnThreads(1, value), OnThreads(8, value));
}

TEST(Entropy, RoundingIsUndone) {
  for (const double step : {1e-4, 1e-3, 0.01, 0.1, 0.3}) {
    for (const size_t d : {1, 2}) {
      double shift = 0;
      for (uint64_t seed = 0; seed < 10; ++seed) {
        const Matrix<double> x = Gaussian(2000, d, seed);
        shift += (Value(Rounded(x, step), {.seed = seed}) - Value(x)) / 10;
      }
      EXPECT_NEAR(shift, 0, 0.02) << "step " << step << " d=" << d;
    }
  }
}

TEST(Entropy, CopiedRowsCountOnce) {
  for (const size_t d : {1, 2, 6}) {
    const Matrix<double> x = Gaussian(500, d);
    EXPECT_NEAR(Value(Stacked(x, Stacked(x, x))), Value(x), 1e-9) << d;
  }
}

TEST(Entropy, DataWithoutADensityGivesMinusInfinityAndTheCause) {
  for (const std::string_view shape :
       {"identical", "constant_column", "line", "sheet"}) {
    Context context;
    EXPECT_EQ(Entropy(Cloud(shape, 300, 3), {}, context)->value, -INFINITY)
        << shape;
    EXPECT_EQ(context.warnings().at(0).code, "no_density");
  }
  EXPECT_EQ(Value(Moved(Cloud("sheet", 300, 3), 1, 1e9)), -INFINITY);
  EXPECT_TRUE(std::isfinite(Value(Cloud("remote_clusters", 300, 3))));
}

TEST(Entropy, AnAtomGivesMinusInfinityButAModeDoesNot) {
  for (const size_t d : {1, 3}) {
    Context context;
    const Matrix<double> x =
        Stacked(Gaussian(900, d), Cloud("identical", 100, d));
    EXPECT_EQ(Entropy(x, {}, context)->value, -INFINITY);
    EXPECT_THAT(context.warnings().at(0).message,
                testing::HasSubstr("exactly -1 in 100 rows"));
  }
  EXPECT_TRUE(std::isfinite(Value(Rounded(Cloud("cauchy", 2000, 1), 1))));
  const Matrix<double> counts = Rounded(Moved(Gaussian(700, 1), 7, 50), 1);
  EXPECT_TRUE(
      std::isfinite(Value(Stacked(counts, Cloud("identical", 300, 1)))));
}

TEST(Entropy, IntegersHaveTheirDiscreteEntropy) {
  EXPECT_NEAR(Value(Cloud("binary", 2000, 3)), 3 * std::log(2), 0.04);
  EXPECT_NEAR(Value(Cloud("line", 2000, 1)), std::log(2000), 0.15);
}

TEST(Entropy, EvenStepsAreReadAsUniformWithAWarning) {
  Matrix<double> steps(2000, 1);
  for (size_t i = 0; i < steps.rows(); ++i)
    steps(i, 0) = static_cast<double>(i) / 1999;
  Context context;
  EXPECT_NEAR(Entropy(steps, {}, context)->value, 0, 0.02);
  EXPECT_EQ(context.warnings().at(0).code, "even_steps");
}

TEST(Entropy, AutoIsRightWhereTheTextbookIsOffByNats) {
  EXPECT_NEAR(Value(Cloud("uniform", 2000, 10)), 0, 0.1);
  EXPECT_NEAR(Value(Gaussian(2000, 25)), 25 * kNormalEntropy, 0.25);
  // Seven remote unit Gaussians of equal weight.
  EXPECT_NEAR(Value(Cloud("clusters", 2100, 4)),
              4 * kNormalEntropy + std::log(7), 0.15);
  Matrix<double> curved = Gaussian(2000, 8);
  for (size_t i = 0; i < curved.rows(); ++i)
    curved(i, 3) += 4 * std::sin(2 * curved(i, 5));
  EXPECT_NEAR(Value(curved), 8 * kNormalEntropy, 0.15);
}

TEST(Entropy, OtherOrdersAreCalibratedToo) {
  const Matrix<double> x = Gaussian(1000, 20);
  for (const double alpha : {0.8, 0.999, 2.0}) {
    EXPECT_NEAR(Value(x, {kRenyi, alpha}),
                10 * (std::log(2 * pi) + std::log(alpha) / (alpha - 1)), 0.5)
        << alpha;
  }
}

TEST(Entropy, ValuesCrowdingZeroStayApart) {
  // U^10 has entropy log(10) - 9.
  Matrix<double> x = Cloud("uniform", 4000, 1);
  for (double& value : x.values()) value = std::pow(value, 10);
  EXPECT_NEAR(Value(x), std::log(10) - 9, 0.45);
}

TEST(Entropy, OneOutlierChangesLittle) {
  for (const size_t d : {1, 2, 5}) {
    Matrix<double> x = Gaussian(2000 * d, d);
    const double plain = Value(x);
    x(7, 0) = 1e9;
    EXPECT_NEAR(Value(x), plain, 0.1) << d;
    for (const double marker : {-9999.0, 1e20}) {
      std::fill_n(x.row(7), d, marker);
      EXPECT_NEAR(Value(x), plain, 0.1) << d << " " << marker;
    }
  }
}

TEST(Entropy, AnyAwkwardCloudGivesANumberOrACause) {
  for (const std::string_view shape : CloudShapes()) {
    for (const auto& [n, d] : {std::pair{7, 1}, {14, 2}, {70, 3}, {400, 6}}) {
      const auto estimate = Try(Cloud(shape, n, d));
      EXPECT_TRUE(estimate.ok() ? !std::isnan(estimate->value)
                                : absl::IsInvalidArgument(estimate.status()))
          << shape << " " << n << " " << estimate.status();
    }
  }
}

TEST(Entropy, IntervalsCoverTheTruth) {
  for (const EntropyEstimator estimator : {kAuto, kKnn}) {
    int covered = 0;
    for (uint64_t run = 0; run < 300; ++run) {
      const Interval interval =
          *Try(Gaussian(300, 1, run), {.estimator = estimator})->interval;
      covered +=
          interval.lower < kNormalEntropy && kNormalEntropy < interval.upper
              ? 1
              : 0;
    }
    EXPECT_NEAR(covered / 300.0, 0.945, 0.045);
  }
  EXPECT_FALSE(Try(Pair(), {.interval = false})->interval);
}

TEST(ConditionalEntropy, MatchesTheGaussianClosedForm) {
  const Matrix<double> noise = Gaussian(4000, 2);
  Matrix<double> x(4000, 1);
  Matrix<double> given(4000, 3);  // A column, a constant, and the first again.
  Matrix<double> label(4000, 1);
  Matrix<double> shifted(4000, 1);
  for (size_t i = 0; i < x.rows(); ++i) {
    x(i, 0) = 0.6 * noise(i, 0) + 0.8 * noise(i, 1);
    std::ranges::copy(std::array{noise(i, 0), 1.0, 2 * noise(i, 0)},
                      given.row(i));
    label(i, 0) = static_cast<double>(i % 3);
    shifted(i, 0) = noise(i, 0) + 2 * label(i, 0);
  }
  Context context;
  EXPECT_NEAR(ConditionalEntropy(x, given, {}, context)->value,
              kNormalEntropy + std::log(0.8), 0.05);
  EXPECT_NEAR(ConditionalEntropy(shifted, label, {}, context)->value,
              kNormalEntropy, 0.05);
  EXPECT_EQ(ConditionalEntropy(x, Moved(x, 2, 1), {}, context)->value,
            -INFINITY);
  EXPECT_TRUE(Fails(ConditionalEntropy(x, Points(Pair(), "given"), {}, context),
                    "given: has 2000 rows"));
  EXPECT_TRUE(
      Fails(ConditionalEntropy(x, given, {kRenyi}, context), "only Shannon"));
  EXPECT_NEAR(ConditionalEntropy(label, x, {}, context)->value, std::log(3),
              0.03);
  EXPECT_NEAR(ConditionalEntropy(label, shifted, {}, context)->value, 0.4795,
              0.03);  // By quadrature.
}

TEST(ConditionalEntropy, KnowsOneHotGroupsAndExactCurves) {
  const Matrix<double> noise = Gaussian(1000, 1);
  Matrix<double> x(1000, 1);
  Matrix<double> square(1000, 1);
  Matrix<double> groups(1000, 10);
  for (size_t i = 0; i < x.rows(); ++i) {
    x(i, 0) = noise(i, 0) + 3 * static_cast<double>(7 * i % 10);
    square(i, 0) = noise(i, 0) * noise(i, 0);
    for (size_t j = 0; j < 10; ++j) groups(i, j) = i % 10 == j ? 1 : 0;
  }
  Context context;
  EXPECT_NEAR(ConditionalEntropy(x, groups, {}, context)->value, kNormalEntropy,
              0.07);
  EXPECT_EQ(ConditionalEntropy(square, noise, {}, context)->value, -INFINITY);
}

TEST(Entropy, BadInputIsNamed) {
  EXPECT_TRUE(
      Fails(Try(Cloud("identical", 9, 1), {kTsallis, NAN}), "alpha: is nan"));
  EXPECT_TRUE(
      Fails(Try(Gaussian(3, 2)), "k: is 5, which needs at least 6 rows"));
  EXPECT_TRUE(Fails(Try(Gaussian(10, 12)), "more rows than columns"));
  EXPECT_TRUE(Fails(Try(Pair(), {kRenyi, 0}), "alpha: is 0"));
  EXPECT_TRUE(Fails(Try(Pair(), {kRenyi, 1.5, kMst}), "at most 1"));
  EXPECT_TRUE(Fails(Try(Pair(), {kRenyi, 2, kKnnGraph}), "below 2"));
  EXPECT_TRUE(Fails(Try(Pair(), {kRenyi, 6, kKnn}), "below k + 1"));
  EXPECT_TRUE(
      Fails(Try(Rounded(Pair(), 1), {.estimator = kKnn}), "repeated rows"));
}

}  // namespace
}  // namespace graphinfo
