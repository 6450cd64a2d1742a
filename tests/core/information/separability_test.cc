#include "core/information/separability.h"

#include <array>
#include <numeric>

#include "core/base/random.h"
#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

constexpr SeparabilityOptions kTextbook = {SeparabilityEstimator::kMst};

DivergenceEstimate Divergence(const Matrix<double>& x, const Matrix<double>& y,
                              const SeparabilityOptions& options = {}) {
  Context context;
  return HenzePenrose(x, y, options, context).value();
}

// Classes of the given sizes, one after another.
Labels Runs(std::initializer_list<size_t> sizes) {
  Labels labels;
  for (const size_t size : sizes)
    labels.of_row.insert(labels.of_row.end(), size, labels.classes++);
  return labels;
}

absl::StatusOr<BayesErrorEstimate> Bounds(
    const Matrix<double>& x, const Labels& labels,
    const SeparabilityOptions& options = {}) {
  Context context;
  return BayesError(x, labels, options, context);
}

TEST(Separability, TheClassTablesShowWhichClassesOverlap) {
  const Matrix<double> x =
      Stacked(Stacked(Gaussian(2000, 2), Moved(Gaussian(2000, 2, 1), 1, 2, 0)),
              Moved(Gaussian(500, 2, 2), 1, 30, 0));
  const Labels labels = Runs({2000, 2000, 500});
  const BayesErrorEstimate estimate = Bounds(Rounded(x, 0.1), labels).value();
  const Matrix<double>& edges = estimate.class_edges;
  EXPECT_NEAR(edges(0, 1) / 4000, 0.225, 0.02);
  EXPECT_NEAR(edges(2, 0) + edges(2, 1), 1, 1e-9);
  EXPECT_NEAR(edges(2, 2), 499, 1e-9);
  EXPECT_NEAR(edges(0, 1) + 1, estimate.cross_edges, 1e-6);
  const Matrix<double> errors = PairwiseBayesError(x, labels, {}, {}).value();
  EXPECT_NEAR(errors(1, 0), 0.159, 0.02);
  EXPECT_EQ(errors(0, 2), 0);
}

TEST(Separability, TheEnsembleFindsTheErrorOfShiftedGaussians) {
  const Matrix<double> x =
      Stacked(Gaussian(2000, 2), Moved(Gaussian(2000, 2, 1), 1, 2, 0));
  EXPECT_NEAR(Bounds(x, Runs({2000, 2000}), {SeparabilityEstimator::kEnsemble})
                  .value()
                  .value,
              0.159, 0.025);
}

TEST(Separability, MatchesQuadratureForUnitGaussiansTwoApart) {
  struct Truth {
    size_t first;
    double divergence, lower, error, upper;
  };
  constexpr size_t kRows = 100'000;
  for (const Truth truth : {Truth{50'000, 0.550, 0.129, 0.159, 0.225},
                            {20'000, 0.490, 0.090, 0.112, 0.163},
                            {5'000, 0.326, 0.033, 0.041, 0.050}}) {
    const Matrix<double> x = Gaussian(truth.first, 2, 1);
    const Matrix<double> y =
        Moved(Gaussian(kRows - truth.first, 2, 2), 1, 2, 0);
    EXPECT_NEAR(Divergence(x, y).value, truth.divergence, 0.015);
    EXPECT_NEAR(Divergence(x, y, kTextbook).value, truth.divergence, 0.015);
    const Labels labels = Runs({x.rows(), y.rows()});
    const BayesErrorEstimate estimate = *Bounds(Stacked(x, y), labels);
    EXPECT_NEAR(estimate.value, truth.error, 0.006);
    EXPECT_LT(estimate.lower, truth.error);
    EXPECT_GT(estimate.upper, truth.error);
    const BayesErrorEstimate bounds = *Bounds(Stacked(x, y), labels, kTextbook);
    EXPECT_NEAR(bounds.lower, truth.lower, 0.004);
    EXPECT_NEAR(bounds.upper, truth.upper, 0.004);
    EXPECT_LT(bounds.lower, truth.error);
    EXPECT_GT(bounds.upper, truth.error);
  }
}

TEST(Separability, BoundsFourClassesAtTheCornersOfASquare) {
  // Each coordinate is a two-class problem of its own, so the error is
  // 1 - (1 - 0.1587)^2 and the upper bound 1 - (1 - 0.225)^2.
  Matrix<double> x = Gaussian(80'000, 2);
  Labels labels{std::vector<uint32_t>(x.rows()), 4};
  for (size_t i = 0; i < x.rows(); ++i) {
    labels.of_row[i] = i % 4;
    x(i, 0) += (i & 1) != 0 ? 2 : 0;
    x(i, 1) += (i & 2) != 0 ? 2 : 0;
  }
  EXPECT_NEAR(Bounds(x, labels)->value, 0.2921, 0.006);
  const BayesErrorEstimate bounds = *Bounds(x, labels, kTextbook);
  EXPECT_NEAR(bounds.lower, 0.237, 0.006);
  EXPECT_NEAR(bounds.upper, 0.399, 0.006);
}

TEST(Separability, TiedSamplesOfOneLawAreUnbiased) {
  double sum = 0;
  for (uint64_t run = 0; run < 100; ++run) {
    sum += Divergence(Cloud("binary", 40, 3, 2 * run),
                      Cloud("binary", 160, 3, 2 * run + 1), kTextbook)
               .raw_value;
  }
  EXPECT_NEAR(sum / 100, 0, 0.015);
  EXPECT_NEAR(Divergence(Cloud("identical", 40, 2), Cloud("identical", 160, 2))
                  .raw_value,
              0, 1e-12);
}

TEST(Separability, IgnoresUnitsRowOrderAndCopies) {
  const Matrix<double> x = Gaussian(500, 3, 1);
  const Matrix<double> y = Moved(Gaussian(400, 3, 2), 1, 1, 0);
  const double plain = Divergence(x, y).value;
  EXPECT_GT(plain, 0.1);
  EXPECT_NEAR(Divergence(Moved(x, 1e6, 5, 2), Moved(y, 1e6, 5, 2)).value, plain,
              1e-9);
  EXPECT_EQ(Divergence(Shuffled(x, 1), Shuffled(y, 2)).value, plain);
  EXPECT_EQ(Divergence(Stacked(x, x), Stacked(y, y)).value, plain);
  EXPECT_NEAR(Divergence(y, x).value, plain, 1e-9);
  const auto value = [&] { return Divergence(x, y).interval->upper; };
  EXPECT_EQ(OnThreads(1, value), OnThreads(8, value));
}

TEST(Separability, AutoHoldsWhereTheTextbookBoundsMiss) {
  // Ten dimensions, with spreads of 1 and 1.5: by quadrature in the radius.
  const Matrix<double> x = Gaussian(1000, 10, 1);
  const Matrix<double> y = Moved(Gaussian(1000, 10, 2), 1.5, 0);
  const Labels labels = Runs({1000, 1000});
  EXPECT_GT(Bounds(Stacked(x, y), labels, kTextbook)->lower, 0.188);
  EXPECT_LT(Bounds(Stacked(x, y), labels)->lower, 0.188);
  EXPECT_NEAR(Bounds(Stacked(x, y), labels)->value, 0.188, 0.03);
  EXPECT_NEAR(Divergence(x, y).value, 0.474, 0.07);
}

TEST(Separability, AutoFindsLittleBetweenSamplesOfOneAwkwardLaw) {
  for (const std::string_view shape :
       {"cauchy", "constant_column", "grid", "binary", "sparse", "offset",
        "identical"}) {
    const Matrix<double> all = Shuffled(Cloud(shape, 600, 3), 1);
    const BayesErrorEstimate estimate = *Bounds(all, Runs({300, 300}));
    EXPECT_NEAR(estimate.value, 0.5, 0.07) << shape;
    EXPECT_EQ(estimate.upper, 0.5) << shape;
  }
}

TEST(Separability, ClassesOfOneOrTwoRowsAreAllowed) {
  const BayesErrorEstimate estimate =
      *Bounds(Gaussian(303, 2), Runs({300, 2, 1}));
  EXPECT_LE(estimate.lower, estimate.value);
  EXPECT_NEAR(estimate.value, 0.01, 0.005);
  EXPECT_GE(estimate.upper, estimate.value);
}

TEST(Separability, FindsOneTellingColumnAmongHundreds) {
  const Matrix<double> x =
      Stacked(Gaussian(500, 300, 1), Moved(Gaussian(500, 300, 2), 1, 3, 17));
  const BayesErrorEstimate estimate = *Bounds(x, Runs({500, 500}));
  EXPECT_NEAR(estimate.value, 0.0668, 0.025);
  EXPECT_LT(estimate.lower, 0.0668);
}

TEST(Separability, SeparatedClassesHaveNoError) {
  Matrix<double> x = Gaussian(100, 1);
  Labels pairs{{}, 50};
  for (uint32_t i = 0; i < 100; ++i)
    x(i, 0) += 100.0 * pairs.of_row.emplace_back(i / 2);
  EXPECT_EQ(Bounds(x, pairs)->value, 0);
  EXPECT_NEAR(Bounds(x, pairs)->lower, 0, 1e-15);
  EXPECT_EQ(Divergence(Gaussian(100, 2, 1), Moved(Gaussian(100, 2, 2), 1, 50))
                .interval->upper,
            1);
}

TEST(Separability, AnAtomIsNotACopy) {
  // Shares a and b on one point, the rest alike: 1 - 2ab/(a+b) - 2a'b'/(a'+b').
  const auto inflated = [](size_t atom, uint64_t seed) {
    return Stacked(Cloud("identical", atom, 3), Gaussian(1000 - atom, 3, seed));
  };
  EXPECT_NEAR(Divergence(inflated(800, 1), inflated(100, 2)).value, 0.495,
              0.05);
  EXPECT_NEAR(Divergence(inflated(500, 1), inflated(0, 2)).value, 1.0 / 3,
              0.05);
}

TEST(Separability, DrawsOfADiscreteLawAreNotCopies) {
  // Each sample has nine tenths of its mass on its own half of 40 points.
  const Matrix<double> support = Gaussian(40, 5);
  double mean = 0;
  for (uint64_t run = 0; run < 20; ++run) {
    RandomStream random(run, "draws");
    std::array<Matrix<double>, 2> samples = {Matrix<double>(60, 5),
                                             Matrix<double>(60, 5)};
    for (size_t i = 0; i < 120; ++i) {
      const size_t half = random.Below(10) == 0 ? 1 - i % 2 : i % 2;
      std::copy_n(support.row(20 * half + random.Below(20)), 5,
                  samples[i % 2].row(i / 2));
    }
    mean += Divergence(samples[0], samples[1]).value / 20;
  }
  // The limit is 0.64, but a third of these edges join different points.
  EXPECT_GT(mean, 0.35);
}

TEST(Separability, BoundsIgnoreTheNamesOfClasses) {
  const Matrix<double> x = Cloud("grid", 300, 2);
  const Labels labels = Runs({200, 60, 40});
  Labels renamed = labels;
  for (uint32_t& label : renamed.of_row) label = (label + 1) % 3;
  EXPECT_EQ(Bounds(x, labels)->cross_edges, Bounds(x, renamed)->cross_edges);
}

TEST(Separability, BadLabelsAreNamed) {
  const Matrix<double> x = Gaussian(20, 2);
  Labels own{std::vector<uint32_t>(20), 20};
  std::iota(own.of_row.begin(), own.of_row.end(), 0);
  EXPECT_TRUE(Fails(Bounds(x, own), "20 rows fall in 20 classes"));
  EXPECT_TRUE(Fails(Bounds(x, Runs({20})), "at least two classes"));
  EXPECT_TRUE(
      Fails(Bounds(x, Runs({10, 9})), "labels: has 19 rows, but x has 20"));
}

}  // namespace
}  // namespace graphinfo
