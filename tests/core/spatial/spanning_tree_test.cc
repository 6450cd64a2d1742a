#include "core/spatial/spanning_tree.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <vector>

#include "core/spatial/norm.h"
#include "tests/core/spatial/vector_targets.h"
#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

using Edge = std::tuple<double, int32_t, int32_t>;
using Forests = std::vector<std::vector<Edge>>;

// Prim's algorithm on the dense matrix, once for each tree.
Forests BruteForce(const Matrix<double>& x, int trees) {
  const auto n = static_cast<int32_t>(x.rows());
  const Edge none{INFINITY, 0, 0};
  std::vector<bool> used(x.rows() * x.rows());
  Forests forests(trees);
  for (auto& forest : forests) {
    std::vector<Edge> link(n, none);
    std::vector<int32_t> outside(n);
    std::iota(outside.begin(), outside.end(), 0);
    while (!outside.empty()) {
      const auto next =
          std::min_element(outside.begin(), outside.end(),
                           [&](int a, int b) { return link[a] < link[b]; });
      const int32_t p = *next;
      outside.erase(next);
      if (const auto [square, a, b] = link[p]; link[p] != none) {
        forest.emplace_back(std::sqrt(square), a, b);
        used[a * n + b] = used[b * n + a] = true;
      }
      for (const int32_t q : outside) {
        if (used[p * n + q]) continue;
        link[q] = std::min(link[q], {ReducedDistance(Norm::kEuclidean, x.row(p),
                                                     x.row(q), x.columns()),
                                     std::min(p, q), std::max(p, q)});
      }
    }
    std::sort(forest.begin(), forest.end());
  }
  return forests;
}

Forests Found(const Matrix<double>& x, int trees) {
  const SpanningTrees found = MinimumSpanningTrees(x, {trees}, {}).value();
  Forests forests;
  size_t e = 0;
  for (const size_t size : found.sizes) {
    EXPECT_TRUE(std::is_sorted(found.lengths.begin() + e,
                               found.lengths.begin() + e + size));
    auto& forest = forests.emplace_back();
    for (; forest.size() < size; ++e) {
      forest.emplace_back(found.lengths[e], found.edges(e, 0),
                          found.edges(e, 1));
    }
    std::sort(forest.begin(), forest.end());
  }
  return forests;
}

class TreesOfCloud : public testing::TestWithParam<std::string_view> {};

TEST_P(TreesOfCloud, EqualBruteForce) {
  for (const size_t d : {1, 2, 3, 5, 7, 20}) {
    for (const auto& [n, trees] :
         {std::pair{1, 1}, {2, 2}, {7, 5}, {600, 5}, {2200, 1}}) {
      if (n > 1000 && d != 2 && d != 20) continue;
      SCOPED_TRACE(testing::Message()
                   << "d=" << d << " n=" << n << " trees=" << trees);
      const Matrix<double> x = Cloud(GetParam(), n, d, d);
      const int count = trees;
      const Forests expected = BruteForce(x, count);
      ForEachVectorTarget([&] { ASSERT_TRUE(Found(x, count) == expected); });
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, TreesOfCloud, testing::ValuesIn(CloudShapes()),
                         [](const auto& shape) {
                           return std::string(shape.param);
                         });

TEST(SpanningTree, LengthZeroIsAnEdge) {
  EXPECT_EQ(Found(Column({0, 0, 1}), 1), (Forests{{{0, 0, 1}, {1, 0, 2}}}));
}

TEST(SpanningTree, ManyIdenticalPointsHaveWeightZero) {
  // Quadratic work would not finish.
  const Forests forests = Found(Cloud("identical", 300'000, 3), 1);
  EXPECT_EQ(forests[0].size(), 299'999);
  EXPECT_EQ(std::get<0>(forests[0].back()), 0);
}

TEST(SpanningTree, RoundedLineHasTheLengthOfItsRange) {
  const Matrix<double> x = Rounded(Cloud("uniform", 300'000, 1), 1e-4);
  const auto tree = MinimumSpanningTrees(x, {}, {});
  const auto [low, high] =
      std::minmax_element(x.values().begin(), x.values().end());
  EXPECT_NEAR(std::accumulate(tree->lengths.begin(), tree->lengths.end(), 0.0),
              *high - *low, 1e-10);
}

TEST(SpanningTree, LengthsIgnoreRowOrder) {
  const Matrix<double> x = Cloud("grid", 5000, 4);
  const auto first = MinimumSpanningTrees(x, {}, {});
  const auto second = MinimumSpanningTrees(Shuffled(x, 1), {}, {});
  EXPECT_TRUE(std::ranges::equal(first->lengths, second->lengths));
}

TEST(SpanningTree, IgnoresThreadCount) {
  for (const std::string_view shape : {"grid", "clusters", "five_copies"}) {
    const Matrix<double> x = Cloud(shape, 40'000, 4);
    const auto trees = [&] { return Found(x, 3); };
    EXPECT_TRUE(OnThreads(1, trees) == OnThreads(8, trees)) << shape;
  }
}

TEST(SpanningTree, BadInputIsNamed) {
  EXPECT_TRUE(Fails(MinimumSpanningTrees(Column({}), {}, {}), "x: has 0 rows"));
  EXPECT_TRUE(Fails(MinimumSpanningTrees(Column({1, NAN}), {}, {}),
                    "row 1, column 0 is NaN"));
  EXPECT_TRUE(
      Fails(MinimumSpanningTrees(Column({1, 2}), {0}, {}), "trees: is 0"));
}

}  // namespace
}  // namespace graphinfo
