#include "core/information/two_sample.h"

#include <atomic>
#include <functional>

#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

using Draw = std::function<Matrix<double>(uint64_t seed)>;

TwoSampleResult Compare(const Matrix<double>& x, const Matrix<double>& y,
                        const TwoSampleOptions& options = {}) {
  Context context;
  return TwoSampleTest(x, y, options, context).value();
}

struct Rates {
  double headline;
  double classical;
};

// How often each test rejects at 5%, always with the default seed.
Rates Rejections(size_t runs, const Draw& x, const Draw& y,
                 const TwoSampleOptions& options = {}) {
  std::atomic<int> headline = 0;
  std::atomic<int> classical = 0;
  const absl::Status status =
      Context().ParallelFor(runs, 1, [&](size_t run, size_t) {
        const TwoSampleResult result =
            Compare(x(2 * run), y(2 * run + 1), options);
        headline += result.p_value <= 0.05 ? 1 : 0;
        classical += result.friedman_rafsky.p_value <= 0.05 ? 1 : 0;
      });
  EXPECT_TRUE(status.ok());
  return {headline / static_cast<double>(runs),
          classical / static_cast<double>(runs)};
}

Draw From(std::string_view shape, size_t n, size_t d) {
  return [=](uint64_t seed) { return Cloud(shape, n, d, seed); };
}

Draw ThreeLevels(size_t n, size_t d) {
  return
      [=](uint64_t seed) { return Rounded(Cloud("uniform", n, d, seed), 0.5); };
}

Draw Twice(const Draw& draw) {
  return [=](uint64_t seed) { return Stacked(draw(seed), draw(seed)); };
}

struct Null {
  const char* name;
  Draw x;
  Draw y;
};

class TwoSampleLevel : public testing::TestWithParam<Null> {};

TEST_P(TwoSampleLevel, RejectsThreeToSevenPercentOfNullRuns) {
  const Rates rates = Rejections(2000, GetParam().x, GetParam().y);
  RecordProperty("rates", absl::StrCat(rates.headline, " ", rates.classical));
  EXPECT_NEAR(rates.headline, 0.05, 0.02);
  // A count of few values cannot have a level of exactly 5%.
  EXPECT_NEAR(rates.classical, 0.045, 0.025);
}

INSTANTIATE_TEST_SUITE_P(
    , TwoSampleLevel,
    testing::Values(
        Null{"small", From("gaussian", 15, 3), From("gaussian", 25, 3)},
        Null{"large", From("gaussian", 100, 20), From("gaussian", 200, 20)},
        Null{"tied_small", ThreeLevels(30, 2), ThreeLevels(120, 2)},
        Null{"tied_large", ThreeLevels(150, 2), ThreeLevels(100, 2)},
        Null{"binary", From("binary", 100, 1), From("binary", 100, 1)},
        Null{"copied", Twice(From("gaussian", 100, 2)),
             Twice(From("gaussian", 120, 2))}),
    [](const auto& null) { return null.param.name; });

TEST(TwoSample, HasThePowerOfTheChenFriedmanTest) {
  // A separate implementation rejected 0.57 and 0.98 (0.39 and 0.12 for the
  // classical test) of 200 runs, so within about 0.07.
  const TwoSampleOptions normal{.permutations = 0};
  const Draw x = From("gaussian", 50, 20);
  const Rates shift = Rejections(
      1000, x, [&](uint64_t seed) { return Moved(x(seed), 1, 1.2, 0); },
      normal);
  const Rates scale = Rejections(
      1000, x, [&](uint64_t seed) { return Moved(x(seed), 1.2, 0); }, normal);
  RecordProperty("rates",
                 absl::StrCat(shift.headline, " ", shift.classical, " ",
                              scale.headline, " ", scale.classical));
  EXPECT_GT(shift.headline, 0.50);
  EXPECT_GT(shift.classical, 0.32);
  EXPECT_GT(scale.headline, 0.95);
}

TEST(TwoSample, RemoteSamplesHaveOneCrossEdge) {
  for (const size_t d : {1, 2, 10}) {
    const TwoSampleResult result =
        Compare(Gaussian(10, d, 1), Moved(Gaussian(10, d, 2), 1, 100, 0));
    EXPECT_EQ(result.friedman_rafsky.cross_edges, 1);
    EXPECT_LT(result.friedman_rafsky.p_value, 1e-3);
    EXPECT_LT(result.p_value, 1e-3);
  }
  const Matrix<double> point = Cloud("identical", 20, 2);
  EXPECT_EQ(Compare(point, Moved(point, 1, 1)).friedman_rafsky.cross_edges, 1);
}

TEST(TwoSample, AlternatingLabelsCrossEverywhere) {
  const FriedmanRafsky test =
      Compare(Column({0, 4, 8, 12}), Column({1, 5, 9, 13}), {.gamma = 2})
          .friedman_rafsky;
  EXPECT_EQ(test.cross_edges, 7);
  EXPECT_EQ(test.p_value, 1);
  EXPECT_DOUBLE_EQ(test.cross_length, 4 * 1 + 3 * 9);
  // Wald and Wolfowitz's moments of the number of runs.
  EXPECT_DOUBLE_EQ(test.mean + 1, 5);
  EXPECT_DOUBLE_EQ(test.variance, 12.0 / 7);
}

TEST(TwoSample, TheSameRowsAreNoEvidence) {
  EXPECT_EQ(
      Compare(Cloud("identical", 30, 2), Cloud("identical", 300, 2)).p_value,
      1);
  EXPECT_EQ(Compare(Gaussian(300, 2), Gaussian(300, 2)).p_value, 1);
}

TEST(TwoSample, SharedRowsAreNoEvidence) {
  const Draw own = From("gaussian", 60, 2);
  const Draw overlapping = [&](uint64_t seed) {
    return Stacked(own(seed), Gaussian(200, 2, 10'000 + seed / 2));
  };
  EXPECT_NEAR(Rejections(1000, overlapping, overlapping).headline, 0.05, 0.025);
}

TEST(TwoSample, NearTwinsAreNoEvidence) {
  const Matrix<double> x = Gaussian(300, 3);
  EXPECT_GT(Compare(x, Rounded(x, 1e-6)).p_value, 0.3);
}

TEST(TwoSample, IgnoresRowOrderUnitsAndThreadCount) {
  for (const std::string_view shape : {"grid", "gaussian", "binary"}) {
    const Matrix<double> x = Cloud(shape, 60, 2, 1);
    const Matrix<double> y = Cloud(shape, 70, 2, 2);
    const auto key = [](const TwoSampleResult& r) {
      return std::tuple(r.friedman_rafsky.cross_edges,
                        r.chen_friedman.statistic, r.p_value);
    };
    const auto expected = OnThreads(1, [&] { return key(Compare(x, y)); });
    EXPECT_EQ(OnThreads(8, [&] { return key(Compare(x, y)); }), expected);
    EXPECT_EQ(key(Compare(Shuffled(x, 1), Shuffled(y, 2))), expected);
    EXPECT_EQ(key(Compare(Moved(x, 1e9, 0), Moved(y, 1e9, 0))), expected)
        << shape;
  }
}

TEST(TwoSample, TheGraphIgnoresTheLabels) {
  // The null variance is a function of the graph's degrees.
  const Matrix<double> a = Cloud("grid", 50, 2, 1);
  const Matrix<double> b = Cloud("grid", 50, 2, 2);
  const Matrix<double> c = Cloud("grid", 50, 2, 3);
  EXPECT_EQ(Compare(a, Stacked(b, c)).friedman_rafsky.variance,
            Compare(c, Stacked(a, b)).friedman_rafsky.variance);
}

TEST(TwoSample, SeesADifferenceInAColumnOfSmallUnits) {
  const Matrix<double> x = Moved(Gaussian(200, 3, 1), 1e6, 0, 1);
  const Matrix<double> y =
      Moved(Moved(Gaussian(200, 3, 2), 1e6, 0, 1), 1, 1.5, 0);
  EXPECT_LT(Compare(x, y).p_value, 1e-10);
  EXPECT_GT(Compare(x, y, {.standardize = false}).p_value, 1e-3);
}

TEST(TwoSample, BadInputIsNamed) {
  Context context;
  const Matrix<double> x = Gaussian(10, 2);
  EXPECT_TRUE(Fails(TwoSampleTest(x, Points(Gaussian(1, 2), "y"), {}, context),
                    "y: has 1 row"));
  EXPECT_TRUE(Fails(TwoSampleTest(x, Points(Gaussian(9, 3), "y"), {}, context),
                    "y: has 3 columns"));
  EXPECT_TRUE(Fails(TwoSampleTest(x, x, {.permutations = -1}, context),
                    "permutations: is -1"));
  const std::vector<std::string> ab = {"a", "b"};
  const std::vector<std::string> ba = {"b", "a"};
  EXPECT_TRUE(Fails(TwoSampleTest({x.row(0), 10, 2, "x", ab},
                                  {x.row(0), 10, 2, "y", ba}, {}, context),
                    "same order"));
}

}  // namespace
}  // namespace graphinfo
