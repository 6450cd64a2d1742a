#include "core/spatial/neighbors.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "tests/core/spatial/vector_targets.h"
#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

template <typename T>
std::vector<T> Values(const Matrix<T>& matrix) {
  return {matrix.values().begin(), matrix.values().end()};
}

// Compares a sample of about 100 queries with brute force, on every target.
void ExpectBruteForce(const Matrix<double>& x, const Matrix<double>* other,
                      const NeighborOptions& options) {
  const Matrix<double>& queries = other != nullptr ? *other : x;
  const size_t stride = queries.rows() / 100 | 1;
  std::vector<std::pair<double, int32_t>> expected;
  for (size_t q = 0; q < queries.rows(); q += stride) {
    std::vector<std::pair<double, int32_t>> all;
    for (size_t i = 0; i < x.rows(); ++i) {
      if (other == nullptr && i == q) continue;
      all.emplace_back(
          ReducedDistance(options.norm, queries.row(q), x.row(i), x.columns()),
          i);
    }
    std::partial_sort(all.begin(), all.begin() + options.k, all.end());
    expected.insert(expected.end(), all.begin(), all.begin() + options.k);
  }
  std::vector<int32_t> first_rows;
  ForEachVectorTarget([&] {
    const Context context;
    const Neighbors found =
        (other != nullptr ? NearestNeighbors(x, queries, options, context)
                          : NearestNeighbors(x, options, context))
            .value();
    auto next = expected.begin();
    for (size_t q = 0; q < queries.rows(); q += stride) {
      for (int j = 0; j < options.k; ++j, ++next) {
        ASSERT_EQ(found.rows(q, j), next->second)
            << "query " << q << " rank " << j;
        ASSERT_EQ(found.distances(q, j),
                  DistanceFromReduced(options.norm, next->first));
      }
    }
    if (first_rows.empty()) first_rows = Values(found.rows);
    ASSERT_TRUE(Values(found.rows) == first_rows);
  });
}

class NeighborsOfCloud : public testing::TestWithParam<std::string_view> {};

TEST_P(NeighborsOfCloud, EqualBruteForceWithinOneSet) {
  for (const size_t d : {1, 2, 3, 5, 6, 7, 20}) {
    for (const Norm norm : {Norm::kEuclidean, Norm::kMax}) {
      for (const auto& [n, k] :
           {std::pair{2, 1}, {37, 36}, {700, 70}, {2500, 5}}) {
        SCOPED_TRACE(testing::Message() << "d=" << d << " n=" << n << " k=" << k
                                        << " max=" << (norm == Norm::kMax));
        ExpectBruteForce(Cloud(GetParam(), n, d, d), nullptr, {k, norm});
      }
    }
  }
}

TEST_P(NeighborsOfCloud, EqualBruteForceBetweenTwoSets) {
  for (const size_t d : {2, 4, 33}) {
    const Matrix<double> x = Cloud(GetParam(), 900, d, 1);
    for (const Norm norm : {Norm::kEuclidean, Norm::kMax}) {
      for (const auto& queries : {Cloud(GetParam(), 400, d, 2), Gaussian(19, d),
                                  Cloud("offset", 150, d)}) {
        SCOPED_TRACE(testing::Message()
                     << "d=" << d << " queries=" << queries.rows());
        ExpectBruteForce(x, &queries, {3, norm});
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, NeighborsOfCloud, testing::ValuesIn(CloudShapes()),
                         [](const auto& shape) {
                           return std::string(shape.param);
                         });

TEST(Neighbors, DistanceIsTheTextbookOne) {
  const Matrix<double> x = Gaussian(2, 23);
  long double squares = 0;
  double largest = 0;
  for (size_t j = 0; j < 23; ++j) {
    squares += std::pow(static_cast<long double>(x(0, j)) - x(1, j), 2);
    largest = std::max(largest, std::abs(x(0, j) - x(1, j)));
  }
  EXPECT_NEAR(NearestNeighbors(x, {1}, {})->distances(0, 0), std::sqrt(squares),
              1e-14);
  EXPECT_EQ(NearestNeighbors(x, {1, Norm::kMax}, {})->distances(0, 0), largest);
}

TEST(Neighbors, TightClusterBesideAnOutlierOverflowsNoLog) {
  const Matrix<double> x =
      Stacked(Moved(Gaussian(9001, 2), 1e-25, 0), Gaussian(5, 2));
  ExpectBruteForce(x, nullptr, {5});
}

TEST(Neighbors, ExtremeUnitsNeitherOverflowNorUnderflow) {
  for (const double unit : {0x1p-900, 0x1p900}) {
    const auto found = NearestNeighbors(Column({0, unit, 3 * unit}), {1}, {});
    EXPECT_THAT(Values(found->distances), ElementsAre(unit, unit, 2 * unit));
  }
  const auto found = NearestNeighbors(Column({1, 3e-200, 0, 1e-200}), {1}, {});
  EXPECT_THAT(Values(found->rows), ElementsAre(1, 3, 3, 2));
}

TEST(Neighbors, ManyIdenticalPointsAreAtDistanceZero) {
  // Quadratic work would not finish.
  const auto found = NearestNeighbors(Cloud("identical", 300'000, 3), {2}, {});
  EXPECT_THAT(Values(found->distances), Each(0));
  EXPECT_EQ(found->rows(0, 0), 1);
  EXPECT_EQ(found->rows(299'999, 1), 1);
}

TEST(Neighbors, IgnoreThreadCount) {
  for (const size_t d : {3, 9, 30}) {
    const Matrix<double> x = Cloud("grid", 6000, d);
    const auto rows = [&] {
      return Values(NearestNeighbors(x, {4}, {})->rows);
    };
    EXPECT_TRUE(OnThreads(1, rows) == OnThreads(8, rows));
  }
}

TEST(Neighbors, BadInputIsNamed) {
  Matrix<double> x = Gaussian(40'000, 2);
  EXPECT_TRUE(Fails(NearestNeighbors(Gaussian(5, 2), {5}, {}),
                    "k: is 5, which needs at least 6 rows, but x has 5"));
  EXPECT_TRUE(Fails(NearestNeighbors(x, {0}, {}), "k: is 0"));
  EXPECT_TRUE(
      Fails(NearestNeighbors(x, Points(Gaussian(5, 3), "queries"), {}, {}),
            "queries: has 3 columns"));
  x(39'000, 0) = -std::numeric_limits<double>::infinity();
  EXPECT_TRUE(
      Fails(NearestNeighbors(x, {}, {}), "row 39000, column 0 is infinite"));
  x(17, 1) = std::numeric_limits<double>::quiet_NaN();
  EXPECT_TRUE(Fails(NearestNeighbors(x, {}, {}), "row 17, column 1 is NaN"));
}

TEST(Neighbors, StoppedSearchIsCancelled) {
  Context context;
  context.Stop();
  EXPECT_TRUE(Fails(NearestNeighbors(Gaussian(100, 2), {}, context),
                    "cancelled", absl::StatusCode::kCancelled));
}

}  // namespace
}  // namespace graphinfo
