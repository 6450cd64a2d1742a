#include "core/information/renyi_divergence.h"

#include <cmath>

#include "core/base/random.h"
#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

using Table = Matrix<double>;

absl::StatusOr<RenyiDivergenceEstimate> Try(
    const Table& x, const Table& y,
    const RenyiDivergenceOptions& options = {1}) {
  Context context;
  return RenyiDivergence(x, Points(y, "y"), options, context);
}

double Kl(const Table& x, const Table& y) {
  return Try(x, y, {.alpha = 1, .interval = false}).value().value;
}

// A shift of 1, so the divergence of order alpha is alpha / 2.
Table Shifted(size_t n, size_t d) { return Moved(Gaussian(n, d, 1), 1, 1, 0); }

TEST(RenyiDivergence, TheTextbookMatchesAHandCount) {
  // Within x the neighbours are 1, 1 and 2 away; in y, 4, 3 and 1.
  EXPECT_NEAR(
      Try(Column({0, 1, 3}), Column({4, 9}), {1, false, 1}).value().raw_value,
      std::log(4 * 3 * 0.5) / 3 + std::log(2.0 / 2), 1e-14);
}

TEST(RenyiDivergence, MatchesGaussiansForEachOrderAndUnequalSizes) {
  const Table x = Gaussian(8000, 2);
  for (const size_t m : {3000, 30'000}) {
    for (const double alpha : {0.5, 1.0, 1.3}) {
      for (const bool calibrate : {true, false}) {
        EXPECT_NEAR(
            Try(x, Shifted(m, 2), {alpha, calibrate, 5, false}).value().value,
            alpha / 2, calibrate ? 0.07 : 0.12)
            << m << " " << alpha << " " << calibrate;
      }
    }
  }
}

TEST(RenyiDivergence, CalibrationHoldsInManyColumns) {
  EXPECT_NEAR(Kl(Gaussian(2000, 20), Shifted(1000, 20)), 0.5, 0.15);
  double mean = 0;  // One pair varies by 0.06.
  for (uint64_t seed = 0; seed < 8; seed += 2)
    mean += Kl(Gaussian(2000, 10, seed),
               Moved(Gaussian(2000, 10, seed + 1), 1.5, 0)) /
            4;
  EXPECT_NEAR(mean, 1.277, 0.08);
  EXPECT_LT(Kl(Gaussian(300, 25), Gaussian(300, 25, 1)), 0.3);
}

TEST(RenyiDivergence, IgnoresUnitsRowOrderAndThreads) {
  const Table x = Gaussian(800, 3);
  const Table y = Shifted(500, 3);
  const auto one = OnThreads(1, [&] { return Try(x, y).value(); });
  const auto eight =
      OnThreads(8, [&] { return Try(Shuffled(x, 1), Shuffled(y, 2)).value(); });
  EXPECT_EQ(one.value, eight.value);
  EXPECT_EQ(one.interval->upper, eight.interval->upper);
  EXPECT_NEAR(Kl(Moved(x, 1e6, 1e9, 1), Moved(y, 1e6, 1e9, 1)), one.value,
              1e-6);
}

TEST(RenyiDivergence, AllowsForRoundingCopiesAndSharedRows) {
  const Table x = Gaussian(3000, 2);
  const Table y = Shifted(3000, 2);
  EXPECT_NEAR(Kl(Rounded(x, 0.1), Rounded(y, 0.1)), 0.5, 0.1);
  EXPECT_NEAR(Kl(Stacked(x, x), Stacked(y, y)), 0.5, 0.1);
  EXPECT_EQ(Kl(x, x), 0);
  EXPECT_LT(Kl(x, Stacked(x, Gaussian(3000, 2, 2))), 0.05);
  EXPECT_NEAR(Kl(Moved(x, 0, 4, 1), Moved(y, 0, 4, 1)), 0.5, 0.1);
  EXPECT_TRUE(Fails(Try(Rounded(x, 0.5), Rounded(y, 0.5), {1, false}),
                    "repeated rows"));
}

TEST(RenyiDivergence, IsInfiniteWhereXLiesOnASetThatYAvoids) {
  const Table y = Gaussian(1000, 2, 1);
  Table x = Gaussian(1000, 2);
  EXPECT_EQ(Kl(Moved(x, 0, 0.5, 1), y), INFINITY);
  for (size_t i = 0; i < 300; ++i) x(i, 0) = 0;
  EXPECT_EQ(Kl(x, y), INFINITY);
  EXPECT_NEAR(Kl(y, x), -std::log(0.7), 0.1);
  for (size_t i = 0; i < 1000; ++i) x(i, 0) = 2 * x(i, 1);
  EXPECT_EQ(Kl(x, y), INFINITY);
}

TEST(RenyiDivergence, TheDigitsThatWereRecordedMakeNoDifference) {
  const Table x = Rounded(Gaussian(1000, 1), 0.1);
  const Table y = Gaussian(1000, 1, 1);
  Table single = Rounded(y, 0.1);
  for (double& value : single.values()) value = static_cast<float>(value);
  EXPECT_LT(Kl(x, single), 0.06);
  EXPECT_LT(Kl(x, y), 0.06);
  EXPECT_LT(Kl(Rounded(y, 0.01), x), 0.06);
}

TEST(RenyiDivergence, AWiderSupportIsInfinitelyFarFromANarrowerOne) {
  Table narrow(2000, 1);
  Table wide(2000, 1);
  RandomStream random(0, "test");
  for (double& value : narrow.values()) value = 3 * random.Uniform();
  for (double& value : wide.values()) value = 4 * random.Uniform();
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(Kl(wide, narrow), INFINITY);
    EXPECT_NEAR(Kl(narrow, wide), std::log(4.0 / 3), 0.06);
    for (Table* sample : {&narrow, &wide}) {  // Again, as categories.
      for (double& value : sample->values()) value = std::floor(value);
    }
  }
}

TEST(RenyiDivergence, DiscreteSamplesAreComparedByTheirCounts) {
  Table x(1000, 1);
  Table y(3000, 1);
  for (size_t i = 0; i < x.rows(); ++i) x(i, 0) = i % 10 == 0 ? 0 : 1;
  for (size_t i = 0; i < y.rows(); ++i) y(i, 0) = i % 2 == 0 ? 0 : 1;
  EXPECT_NEAR(Kl(x, y), 0.1 * std::log(0.2) + 0.9 * std::log(1.8), 0.002);
  EXPECT_NEAR(Try(x, y, {0.5}).value().value,
              -2 * std::log(std::sqrt(0.05) + std::sqrt(0.45)), 0.002);
}

TEST(RenyiDivergence, BadInputIsNamed) {
  const Table x = Gaussian(50, 2);
  EXPECT_TRUE(Fails(Try(x, Gaussian(4, 2)), "y has 4"));
  EXPECT_TRUE(Fails(Try(x, Gaussian(50, 3)), "columns"));
  EXPECT_TRUE(Fails(Try(x, x, {0}), "alpha: is 0"));
  EXPECT_TRUE(Fails(Try(x, x, {6}), "below k + 1"));
}

}  // namespace
}  // namespace graphinfo
