#include "core/information/mutual_information.h"

#include <cmath>
#include <functional>

#include "core/base/columns.h"
#include "core/base/random.h"
#include "core/base/special.h"
#include "core/information/rank_features.h"
#include "core/spatial/norm.h"
#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

using enum DependenceEstimator;
using Table = Matrix<double>;

constexpr double kOfPair = 0.22314;  // -log(1 - 0.6^2) / 2

Table Made(size_t n, const std::function<double(size_t)>& value) {
  Table column(n, 1);
  for (size_t i = 0; i < n; ++i) column(i, 0) = value(i);
  return column;
}

// Each column has correlation `rho` with that of x.
Table Partner(const Table& x, double rho = 0.6, uint64_t seed = 1) {
  Table y = Gaussian(x.rows(), x.columns(), seed);
  for (size_t i = 0; i < y.values().size(); ++i)
    y.values()[i] =
        rho * x.values()[i] + std::sqrt(1 - rho * rho) * y.values()[i];
  return y;
}

Table Repeated(const Table& x, size_t times) {
  std::vector<uint32_t> rows(times * x.rows());
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = i % x.rows();
  return Gather(x, rows);
}

Table Autoregressive(size_t n, double memory, uint64_t seed) {
  Table series = Gaussian(n, 1, seed);
  for (size_t i = 1; i < n; ++i)
    series(i, 0) = memory * series(i - 1, 0) +
                   std::sqrt(1 - memory * memory) * series(i, 0);
  return series;
}

absl::StatusOr<DependenceEstimate> Try(const Table& x, const Target& y,
                                       const DependenceOptions& options = {},
                                       const Table& given = {}) {
  Context context;
  return MutualInformation(x, y, Points(given, "given"), options, context);
}

double Value(const Table& x, const Table& y, DependenceOptions options = {},
             const Table& given = {}) {
  options.interval = false;
  return Try(x, {y}, options, given).value().value;
}

// Frenzel and Pompe's formula, from all the distances.
double BruteForce(const Table& x, const Table& y, const Table& z, size_t k,
                  size_t window) {
  const auto gap = [](const Table& of, size_t a, size_t b) {
    return ReducedDistance(Norm::kMax, of.row(a), of.row(b), of.columns());
  };
  double sum = 0;
  for (size_t i = 0; i < x.rows(); ++i) {
    std::vector<size_t> others;
    std::vector<double> joint;
    for (size_t j = 0; j < x.rows(); ++j) {
      if (std::max(i, j) - std::min(i, j) <= window) continue;
      others.push_back(j);
      joint.push_back(std::max({gap(x, i, j), gap(y, i, j), gap(z, i, j)}));
    }
    std::ranges::sort(joint);
    const auto psi = [&](const Table& of) {
      return Digamma(
          1 + static_cast<double>(std::ranges::count_if(others, [&](size_t j) {
            return std::max(gap(of, i, j), gap(z, i, j)) < joint[k - 1];
          })));
    };
    sum += Digamma(static_cast<double>(k)) + psi(z) - psi(x) - psi(y);
  }
  return sum / static_cast<double>(x.rows());
}

TEST(MutualInformation, KsgMatchesBruteForce) {
  const Table x = Autoregressive(400, 0.95, 0);
  const Table y = Beside({Partner(x), Gaussian(400, 1, 2)}, {}).value();
  for (const size_t columns : {0, 2}) {
    const Table z = columns == 0 ? Table(400, 0) : Gaussian(400, columns, 3);
    for (const int window : {0, 2, 60}) {
      EXPECT_NEAR(Try(x, {y}, {.estimator = kKsg, .k = 3, .window = window}, z)
                      .value()
                      .raw_value,
                  BruteForce(x, y, z, 3, window), 1e-12)
          << columns << " " << window;
    }
  }
}

TEST(MutualInformation, ThePairInAnyUnitsOrRounded) {
  const Table x = Gaussian(2000, 1);
  const Table y = Partner(x);
  const double plain = Value(x, y, {.k = 3});
  EXPECT_NEAR(plain, kOfPair, 0.05);
  EXPECT_NEAR(Value(Moved(x, 1, 1e9), Moved(y, 1, 1e9), {.k = 3}), kOfPair,
              0.05);
  EXPECT_EQ(Value(x, Moved(y, 1e6, 0), {.k = 3}), plain);
  EXPECT_EQ(Value(y, x, {.k = 3}), plain);
  EXPECT_NEAR(Value(Rounded(x, 0.1), Rounded(y, 0.1), {.k = 3}), kOfPair, 0.05);
}

TEST(MutualInformation, IgnoresRowOrderAndThreads) {
  const Table x = Rounded(Gaussian(600, 3), 0.2);
  const Table y = Partner(x, 0.9);
  for (const DependenceEstimator estimator :
       {kAuto, kKsg, kGeometric, kCopulaRenyi}) {
    const DependenceOptions options{.estimator = estimator, .permutations = 9};
    const auto one = OnThreads(1, [&] { return Try(x, {y}, options).value(); });
    const auto eight = OnThreads(8, [&] {
      return Try(Shuffled(x, 5), {Shuffled(y, 5)}, options).value();
    });
    EXPECT_EQ(one.raw_value, eight.raw_value);
    EXPECT_EQ(one.interval->upper, eight.interval->upper);
    EXPECT_EQ(one.p_value, eight.p_value);
  }
}

TEST(MutualInformation, IsZeroForCopiesGridsAndConstants) {
  EXPECT_LT(
      Value(Repeated(Gaussian(2000, 1), 5), Repeated(Gaussian(2000, 1, 1), 5)),
      0.04);
  const Table same = Made(2000, [](size_t) { return 7; });
  EXPECT_EQ(Value(same, same), 0);
  EXPECT_EQ(Value(Gaussian(2000, 1), same), 0);
  EXPECT_EQ(Value(Made(2000, [](size_t i) { return i % 40; }),
                  Made(2000, [](size_t i) { return i / 40; })),
            0);
}

TEST(MutualInformation, IsInfiniteOnlyForAnExactFunction) {
  const Table x = Gaussian(2000, 1);
  const Table more = Gaussian(2000, 3, 4);
  EXPECT_EQ(Value(x, Moved(x, 2, 0)), INFINITY);
  EXPECT_EQ(
      Value(x, Made(2000, [&](size_t i) { return std::sin(3 * x(i, 0)); })),
      INFINITY);
  EXPECT_EQ(
      Value(more,
            Made(2000, [&](size_t i) { return more(i, 0) - more(i, 2); })),
      INFINITY);
  EXPECT_EQ(Value(x, Moved(x, 2, 0), {}, x), 0);
  EXPECT_NEAR(Value(x, Partner(x, std::sqrt(1 - 1e-12))), std::log(1e6), 0.15);
  const Table die = Made(3000, [](size_t i) { return i % 6; });
  EXPECT_NEAR(Value(die, Moved(die, 2, 0)), std::log(6), 0.002);
}

TEST(MutualInformation, TinySeparatedClassesGiveTheirEntropy) {
  for (const auto& [size, entropy] :
       {std::pair(1U, 0.0043), {2, 0.0079}, {3, 0.0113}}) {
    const Table noise = Gaussian(2000, 1);
    const Table labels =
        Made(2000, [size = size](size_t i) { return i < size; });
    const Table x =
        Made(2000, [&](size_t i) { return noise(i, 0) + 100 * labels(i, 0); });
    EXPECT_NEAR(Try(x, {labels, true}).value().value, entropy, 0.0001);
    EXPECT_LT(Try(noise, {labels, true}).value().value, 0.6 * entropy);
  }
}

TEST(MutualInformation, ClassesGiveOneValueWhicheverWayTheyCome) {
  const Table noise = Gaussian(2000, 1);
  const Table level = Made(2000, [](size_t i) { return i % 5; });
  const Table blurred =
      Made(2000, [&](size_t i) { return level(i, 0) + noise(i, 0); });
  const double value = Value(level, blurred);
  EXPECT_NEAR(value, 0.5364, 0.04);  // By quadrature.
  EXPECT_EQ(Value(blurred, level), value);
  EXPECT_EQ(Try(blurred, {level, true}).value().value, value);
  EXPECT_NEAR(Try(blurred, {level, true}, {.estimator = kKsg}).value().value,
              0.5364, 0.04);
}

TEST(MutualInformation, AnAtomSharedByBothAddsItsEntropy) {
  const Table first = Gaussian(6000, 1);
  const Table second = Partner(first);
  const auto inflated = [](const Table& of) {
    return Made(6000, [&](size_t i) { return i % 2 == 0 ? -9 : of(i, 0); });
  };
  for (const DependenceEstimator estimator : {kAuto, kKsg})
    EXPECT_NEAR(Value(inflated(first), inflated(second), {estimator}),
                std::log(2) + kOfPair / 2, 0.03);
}

TEST(MutualInformation, SharedZerosAreNotCopiesButADoubledTableIs) {
  const auto inflated = [](uint64_t seed) {
    const Table sizes = Gaussian(1000, 1, seed);
    return Made(
        1000, [&](size_t i) { return i % 2 == 0 ? 0 : std::exp(sizes(i, 0)); });
  };
  EXPECT_NEAR(Value(inflated(0), inflated(1)), std::log(2), 0.04);
  EXPECT_LT(Value(Repeated(Rounded(Gaussian(500, 1), 0.1), 2),
                  Repeated(Rounded(Gaussian(500, 1, 1), 0.1), 2)),
            0.06);
}

TEST(MutualInformation, ACurvedCommonCauseInSeveralColumnsIsNotDependence) {
  const Table z = Gaussian(1000, 3, 7);
  const auto driven = [&](uint64_t seed) {
    const Table noise = Gaussian(1000, 1, seed);
    return Made(1000, [&](size_t i) {
      return 0.3 * noise(i, 0) + std::cos(z(i, 0) + z(i, 1) + z(i, 2));
    });
  };
  EXPECT_LT(Value(driven(0), driven(1), {}, z), 0.03);
}

TEST(MutualInformation, AModelFindsWhatNeighboursMissInManyColumns) {
  const Table x = Gaussian(2000, 8);
  EXPECT_NEAR(Value(x, Partner(x)), 8 * kOfPair, 0.15);
  EXPECT_LT(Value(x, Partner(x), {kKsg}), 8 * kOfPair - 0.5);
  const Table labels = Made(2000, [](size_t i) { return i % 2; });
  Table wide = Gaussian(2000, 20);
  for (size_t i = 0; i < 2000; ++i) wide(i, 0) += 2 * labels(i, 0);
  EXPECT_NEAR(Try(wide, {labels, true}).value().value, 0.3368,
              0.04);  // By quadrature.
}

TEST(MutualInformation, ConditioningLeavesThePartialCorrelation) {
  const Table z = Gaussian(3000, 1, 7);
  const Table own = Gaussian(3000, 1);
  const auto driven = [&](const Table& noise) {
    return Made(3000,
                [&](size_t i) { return noise(i, 0) + 2 * z(i, 0) * z(i, 0); });
  };
  EXPECT_NEAR(Value(driven(own), driven(Partner(own)), {}, z), kOfPair, 0.05);
  EXPECT_LT(Value(driven(own), driven(Partner(own, 0)), {}, z), 0.04);
}

TEST(MutualInformation, GeometricAndCopulaMatchTheirGaussianValues) {
  const Table x = Gaussian(10'000, 1);
  EXPECT_NEAR(Value(x, Partner(x), {kGeometric}), 0.104, 0.02);
  EXPECT_NEAR(Value(x, Partner(x), {.estimator = kCopulaRenyi, .alpha = 0.7}),
              0.168, 0.03);
  EXPECT_LT(Value(x, Partner(x, 0), {kGeometric}), 0.02);
  EXPECT_LT(Value(x, Partner(x, 0), {kCopulaRenyi}), 0.02);
}

TEST(MutualInformation, IndependentPairsAverageZeroAndKeepTheLevel) {
  double sum = 0;
  int covered = 0;
  int rejected = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const DependenceEstimate estimate =
        Try(Gaussian(200, 1, 2 * seed), {Gaussian(200, 1, 2 * seed + 1)},
            {.permutations = 19, .seed = seed})
            .value();
    EXPECT_EQ(estimate.value, std::max(estimate.raw_value, 0.0));
    sum += estimate.raw_value;
    covered += estimate.interval->lower == 0 ? 1 : 0;
    rejected += *estimate.p_value <= 0.05 ? 1 : 0;
  }
  EXPECT_NEAR(sum / 200, 0, 0.01);
  EXPECT_GE(covered, 184);
  EXPECT_LE(rejected, 18);
  const Table x = Gaussian(200, 1);
  EXPECT_EQ(Try(x, {Partner(x)}, {.permutations = 99}).value().p_value, 0.01);
}

TEST(MutualInformation, TheConditionalTestKeepsItsLevelUnderACommonCause) {
  int rejected = 0;
  int found = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const Table z = Gaussian(300, 1, 3 * seed);
    const Table x = Partner(z, 0.9, 3 * seed + 1);
    const DependenceOptions options{.estimator = kAuto,
                                    .permutations = 19,
                                    .interval = false,
                                    .seed = seed};
    rejected +=
        *Try(x, {Partner(z, 0.9, 3 * seed + 2)}, options, z)->p_value <= 0.05
            ? 1
            : 0;
    if (seed < 20)
      found +=
          *Try(x, {Partner(x, 0.9, 3 * seed + 2)}, options, z)->p_value <= 0.05
              ? 1
              : 0;
  }
  EXPECT_LE(rejected, 11);
  EXPECT_GE(found, 18);
}

TEST(MutualInformation, IndependentSlowSeriesShareNothing) {
  double as_series = 0;
  double as_rows = 0;
  int rejected = 0;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const Table x = Autoregressive(1000, 0.99, 2 * seed);
    const Table y = Autoregressive(1000, 0.99, 2 * seed + 1);
    const DependenceEstimate estimate =
        Try(x, {y},
            {.permutations = 19, .time_series = true, .interval = false})
            .value();
    as_series += estimate.value / 30;
    rejected += *estimate.p_value <= 0.05 ? 1 : 0;
    as_rows += Value(x, y, {.time_series = false}) / 30;
  }
  EXPECT_LT(as_series, 0.03);
  EXPECT_GT(as_rows, 0.2);
  EXPECT_LE(rejected, 5);
  const Table x = Autoregressive(5000, 0.8, 0);
  EXPECT_NEAR(Value(x, Partner(x), {.time_series = true}), kOfPair, 0.04);
}

TEST(MutualInformation, SlowSeriesNeedNotBeDeclared) {
  double sum = 0;
  for (uint64_t seed = 0; seed < 10; ++seed)
    sum += Value(Autoregressive(5000, 0.99, 2 * seed),
                 Autoregressive(5000, 0.99, 2 * seed + 1));
  EXPECT_LT(sum / 10, 0.02);
  EXPECT_LT(
      Value(Autoregressive(1000, 0.9999, 0), Autoregressive(1000, 0.9999, 1)),
      0.05);

  const Table noise = Gaussian(1000, 2);
  const auto circle = [&](size_t j) {
    return Made(1000, [&](size_t i) {
      return std::sin(0.00628 * i + 1.57 * j) + 0.05 * noise(i, j);
    });
  };
  EXPECT_TRUE(Fails(Try(circle(0), {circle(1)}), "set time_series"));
}

TEST(MutualInformation, MildMemoryAndRunsOfLabelsKeepTheLevel) {
  int of_values = 0;
  int of_labels = 0;
  const DependenceOptions options{.permutations = 19, .interval = false};
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const Table y = Autoregressive(500, 0.9, 2 * seed + 1);
    of_values +=
        *Try(Autoregressive(500, 0.9, 2 * seed), {y}, options)->p_value <= 0.05
            ? 1
            : 0;
    const Table slow = Autoregressive(500, 0.97, 2 * seed + 1);
    const Table signs = Made(500, [&](size_t i) { return slow(i, 0) > 0; });
    of_labels +=
        *Try(Autoregressive(500, 0.97, 2 * seed), {signs, true}, options)
                    ->p_value <= 0.05
            ? 1
            : 0;
  }
  EXPECT_LE(of_values, 5);
  EXPECT_LE(of_labels, 5);
}

TEST(MutualInformation, RowsSortedByClassAreNoSeries) {
  const Table noise = Gaussian(600, 2);
  const auto column = [&](size_t j) {
    return Made(600,
                [&](size_t i) { return 3.0 * (i / 100 % 3) + noise(i, j); });
  };
  EXPECT_EQ(Try(column(0), {column(1)}).value().window, 0);
  const Table classes = Made(600, [](size_t i) { return i / 100 % 3; });
  EXPECT_EQ(Try(column(0), {classes, true}).value().window, 0);
}

TEST(MutualInformation, SweepsAndGridsOfMeasuredSettingsAreNoSeries) {
  const Table noise = Gaussian(1200, 3);
  const Table dose =
      Made(1200, [&](size_t i) { return i % 600 / 600.0 + noise(i, 0) / 400; });
  const Table cured = Made(
      1200, [&](size_t i) { return dose(i, 0) + 0.1 * noise(i, 1) > 0.5; });
  EXPECT_EQ(Try(dose, {cured, true}).value().value,
            Try(dose, {cured, true}, {.time_series = false}).value().value);

  for (const size_t side : {8, 12, 20}) {
    const auto setting = [&](size_t i, size_t j) {
      return 2.0 * (j == 0 ? i % side : i / side) / (side - 1) - 1;
    };
    Table x(side * side, 2);
    for (size_t cell = 0; cell < x.values().size(); ++cell)
      x.values()[cell] = setting(cell / 2, cell % 2) + noise(cell, 0) / 100;
    const Table y = Made(x.rows(), [&](size_t i) {
      return std::pow(setting(i, 0), 2) + std::pow(setting(i, 1), 2) +
             noise(i, 2) / 50;
    });
    EXPECT_EQ(Try(x, {y}).value().window, 0) << side;
  }
}

TEST(MutualInformation, BadInputIsNamed) {
  const Table x = Gaussian(20, 1);
  EXPECT_TRUE(Fails(Try(Gaussian(3, 1), {Gaussian(3, 1)}), "3 rows"));
  EXPECT_TRUE(Fails(
      Try(x, {Made(20, [](size_t i) { return i == 7 ? NAN : 1; })}), "row 7"));
  EXPECT_TRUE(Fails(Try(x, {Made(20, [](size_t i) { return i; }), true}),
                    "20 classes, so the mean class size"));
  EXPECT_TRUE(Fails(Try(x, {Gaussian(21, 1)}), "has 21 rows"));
  EXPECT_TRUE(Fails(Try(x, {x}, {.permutations = -1}), "permutations"));
  EXPECT_TRUE(Fails(Try(x, {x}, {.window = 10}), "window"));
  EXPECT_TRUE(Fails(Try(x, {x}, {kGeometric}, x), "given: needs"));
}

TEST(RankFeatures, ScoresEachColumnAsACallOfItsOwnWould) {
  const Table y = Gaussian(1000, 1, 9);
  const Table columns[] = {Partner(y, 0.5, 1), Partner(y, 0.9, 2),
                           Made(1000, [](size_t) { return 1; }),
                           Rounded(Partner(y, 0.75, 3), 1)};
  const Table x =
      Beside({columns[0], columns[1], columns[2], columns[3]}, {}).value();
  Context context;
  const FeatureRanking result =
      RankFeatures(x, {y}, NoColumns(x), {}, context).value();
  EXPECT_THAT(result.ranking, testing::ElementsAre(1, 3, 0, 2));
  for (size_t j = 0; j < 4; ++j)
    EXPECT_EQ(result.estimates[j].value, Value(columns[j], y));
  EXPECT_THAT(context.warnings().at(0).message,
              testing::HasSubstr("column 2 is constant"));

  Context wide;
  const Table constants = Moved(Gaussian(1000, 30), 0, 1);
  ASSERT_TRUE(RankFeatures(constants, {y}, NoColumns(x), {}, wide).ok());
  EXPECT_THAT(wide.warnings().at(5).message, testing::StartsWith("25 more"));

  const FeatureRanking copied =
      RankFeatures(Repeated(x, 3), {Repeated(y, 3)}, NoColumns(x), {}, context)
          .value();
  for (size_t j = 0; j < 4; ++j)
    EXPECT_EQ(copied.estimates[j].value, result.estimates[j].value);
}

}  // namespace
}  // namespace graphinfo
