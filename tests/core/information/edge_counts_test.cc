#include "core/information/edge_counts.h"

#include <algorithm>
#include <vector>

#include "core/spatial/spanning_tree.h"
#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

// The counts under each of the 792 ways to label 7 of 12 points.
std::vector<EdgeCounts> AllLabellings(std::span<const int32_t> edges) {
  std::vector<uint32_t> labels = {0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1};
  std::vector<EdgeCounts> all;
  do {
    EdgeCounts& counts = all.emplace_back();
    for (size_t e = 0; e < edges.size(); e += 2) {
      const uint32_t sum = labels[edges[e]] + labels[edges[e + 1]];
      ++(sum == 0   ? counts.within_first
         : sum == 2 ? counts.within_second
                    : counts.cross);
    }
  } while (std::next_permutation(labels.begin(), labels.end()));
  return all;
}

TEST(NullMoments, EqualThoseOfAllLabellings) {
  const std::vector<uint32_t> labels = {0, 1, 1, 0, 0, 1, 1, 1, 0, 1, 0, 1};
  for (const int trees : {1, 2}) {
    const SpanningTrees graph =
        MinimumSpanningTrees(Gaussian(12, 3), {trees}, {}).value();
    const std::vector<EdgeCounts> all = AllLabellings(graph.edges.values());
    const auto mean = [&](auto term) {
      double sum = 0;
      for (const EdgeCounts& counts : all) sum += term(counts);
      return sum / 792;
    };
    const NullMoments null(graph.edges.values(), labels);
    const double cross = mean([](auto c) { return c.cross; });
    EXPECT_NEAR(null.cross_mean(), cross, 1e-12);
    EXPECT_NEAR(null.cross_variance(),
                mean([&](auto c) { return std::pow(c.cross - cross, 2); }),
                1e-12);

    // Chen and Friedman's own form, with the inverse covariance of (R1, R2).
    const double mean1 = mean([](auto c) { return c.within_first; });
    const double mean2 = mean([](auto c) { return c.within_second; });
    const double var1 =
        mean([&](auto c) { return std::pow(c.within_first - mean1, 2); });
    const double var2 =
        mean([&](auto c) { return std::pow(c.within_second - mean2, 2); });
    const double both = mean([&](auto c) {
      return (c.within_first - mean1) * (c.within_second - mean2);
    });
    for (const EdgeCounts& counts : all) {
      const double u = counts.within_first - mean1;
      const double v = counts.within_second - mean2;
      ASSERT_NEAR(null.ChenFriedman(counts),
                  (var2 * u * u - 2 * both * u * v + var1 * v * v) /
                      (var1 * var2 - both * both),
                  1e-9);
    }

    const auto statistic = [&](const EdgeCounts& counts) {
      return null.ChenFriedman(counts);
    };
    const double exact = mean([&](auto c) {
      return statistic(c) >= statistic(null.observed()) - 1e-9 ? 1 : 0;
    });
    EXPECT_NEAR(*PermutationPValue(graph.edges.values(), labels, statistic,
                                   200'000, 0, {}),
                exact, 0.005);
  }
}

TEST(NullMoments, ACompleteGraphSaysNothing) {
  const std::vector<int32_t> edges = {0, 1, 0, 2, 0, 3, 1, 2, 1, 3, 2, 3};
  const NullMoments null(edges, std::vector<uint32_t>{0, 0, 1, 1});
  EXPECT_EQ(null.cross_variance(), 0);
  EXPECT_EQ(null.ChenFriedmanTail(null.ChenFriedman(null.observed())), 1);
}

}  // namespace
}  // namespace graphinfo
