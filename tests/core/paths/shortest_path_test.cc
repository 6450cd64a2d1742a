#include "core/paths/shortest_path.h"

#include <oneapi/tbb/global_control.h>

#include <cmath>
#include <functional>

#include "core/base/random.h"
#include "core/paths/path_constant.h"
#include "core/spatial/neighbors.h"
#include "core/spatial/spanning_tree.h"
#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

double Cost(const Points& x, size_t a, size_t b, double gamma) {
  double sum = 0;
  for (size_t j = 0; j < x.dimensions(); ++j)
    sum += (x(a, j) - x(b, j)) * (x(a, j) - x(b, j));
  return std::pow(sum, gamma / 2);
}

// The textbook method, on the pairs that are `joined`.
std::vector<double> Dense(
    const Points& x, size_t source, double gamma,
    const std::function<bool(size_t, size_t)>& joined = {}) {
  std::vector<double> distances(x.size(), INFINITY);
  std::vector<bool> done(x.size());
  distances[source] = 0;
  for (size_t u = source; u < x.size();) {
    done[u] = true;
    size_t next = x.size();
    for (size_t v = 0; v < x.size(); ++v) {
      if (done[v]) continue;
      if (!joined || joined(u, v))
        distances[v] =
            std::min(distances[v], distances[u] + Cost(x, u, v, gamma));
      if (next == x.size() || distances[v] < distances[next]) next = v;
    }
    u = next;
  }
  return distances;
}

absl::StatusOr<PathLengths> Find(const Points& x, PathEnds sources,
                                 PathEnds targets = {},
                                 const ShortestPathOptions& options = {}) {
  Context context;
  return ShortestPaths(x, std::move(sources), std::move(targets), options,
                       context);
}

void ExpectClose(std::span<const double> found,
                 std::span<const double> wanted) {
  ASSERT_EQ(found.size(), wanted.size());
  for (size_t i = 0; i < found.size(); ++i) {
    if (found[i] == wanted[i]) continue;
    ASSERT_NEAR(found[i], wanted[i], 1e-12 * found[i]) << "row " << i;
  }
}

TEST(ShortestPaths, EqualDenseDijkstraOnAwkwardClouds) {
  for (const std::string_view shape : CloudShapes()) {
    for (const auto& [d, gamma] : {std::pair{1, 3.0},
                                   {2, 1.05},
                                   {2, 5.0},
                                   {3, 1.0},
                                   {3, 1.5},
                                   {5, 2.0},
                                   {12, 3.5}}) {
      SCOPED_TRACE(testing::Message() << shape << " " << d << " " << gamma);
      const Matrix<double> x = Cloud(shape, 1500, d);
      ExpectClose(Find(x, {{7}}, {}, {.gamma = gamma}).value().to_rows.values(),
                  Dense(x, 7, gamma));
    }
  }
}

TEST(ShortestPaths, CrossManyGapsThatNoNeighborListSpans) {
  Matrix<double> x = Gaussian(4000, 2);
  const Matrix<double> centres = Gaussian(160, 2, 1);
  for (size_t i = 0; i < x.values().size(); ++i)
    x.values()[i] = 1e-3 * x.values()[i] + centres(i / 50, i % 2);
  for (const double gamma : {1.2, 2.0, 4.0})
    ExpectClose(Find(x, {{0}}, {}, {.gamma = gamma})->to_rows.values(),
                Dense(x, 0, gamma));
}

TEST(ShortestPaths, TakeOnlyTheEdgesOfTheGraphThatIsAskedFor) {
  const Matrix<double> x = Gaussian(600, 3);
  const Neighbors lists = *NearestNeighbors(x, {.k = 2}, {});
  const auto lists_other = [&](size_t a, size_t b) {
    return std::count(lists.rows.row(a), lists.rows.row(a + 1), b) > 0;
  };
  Context context;
  const auto knn =
      ShortestPaths(x, {{5}}, {}, {.graph = GraphKind::kKnn, .k = 2}, context);
  ExpectClose(knn->to_rows.values(), Dense(x, 5, 2, [&](size_t a, size_t b) {
                return lists_other(a, b) || lists_other(b, a);
              }));
  EXPECT_EQ(context.warnings().at(0).code, "unreachable");
  EXPECT_FALSE(knn->scale);

  const SpanningTrees tree = *MinimumSpanningTrees(x, {}, {});
  std::vector<bool> edges(x.rows() * x.rows());
  for (size_t e = 0; e < tree.edges.rows(); ++e)
    edges[tree.edges(e, 0) * x.rows() + tree.edges(e, 1)] = true;
  ExpectClose(Find(x, {{5}}, {}, {.gamma = 1, .graph = GraphKind::kMst})
                  ->to_rows.values(),
              Dense(x, 5, 1, [&](size_t a, size_t b) {
                return edges[std::min(a, b) * x.rows() + std::max(a, b)];
              }));
}

TEST(ShortestPaths, RunFromSourceToTargetAndAddUpToTheirLength) {
  for (const std::string_view shape : CloudShapes()) {
    const Matrix<double> x = Cloud(shape, 3000, 2);
    const std::vector<int32_t> targets = {9, 0, 2999, 1500};
    const PathLengths found =
        Find(x, {{0, 77}}, {targets}, {.gamma = 2.5}).value();
    const PathLengths all = Find(x, {{0, 77}}, {}, {.gamma = 2.5}).value();
    ASSERT_EQ(found.paths.size(), 8);
    for (const Path& path : found.paths) {
      EXPECT_EQ(path.rows.front(), path.source * 77);
      EXPECT_EQ(path.rows.back(), targets[path.target]);
      EXPECT_EQ(path.length, all.to_rows(path.source, targets[path.target]));
      double sum = 0;
      for (size_t i = 1; i < path.rows.size(); ++i)
        sum += Cost(x, path.rows[i - 1], path.rows[i], 2.5);
      EXPECT_NEAR(sum, path.length, 1e-12 * sum) << shape;
    }
  }
}

TEST(ShortestPaths, AnAddedPointIsAnEndAndNoStop) {
  const Matrix<double> x = Gaussian(900, 2);
  const Matrix<double> ends = Moved(Gaussian(12, 2, 3), 3, 0);
  const Points source = Points(ends).First(1);
  const PathLengths found =
      Find(x, {.points = source}, {.points = Points(ends)}).value();
  for (uint32_t t = 0; t < ends.rows(); ++t) {
    const Matrix<double> both = Stacked(Gather(ends, std::array{0U, t}), x);
    EXPECT_NEAR(found.to_targets(0, t), Dense(both, 0, 2)[1], 1e-12);
    EXPECT_EQ(found.paths[t].rows.back(), -1);
  }
}

TEST(ShortestPaths, ThePairwiseMatrixIsSymmetric) {
  const Matrix<double> x = Gaussian(60, 4);
  const Matrix<double> matrix =
      Find(x, {}, {}, {.pairwise = true}).value().to_targets;
  for (size_t s = 0; s < x.rows(); ++s) {
    ExpectClose({matrix.row(s), x.rows()}, Dense(x, s, 2));
    for (size_t t = 0; t < s; ++t) ASSERT_EQ(matrix(s, t), matrix(t, s));
  }
}

TEST(ShortestPaths, IgnoreThreadsAndRowOrderAndScaleWithUnits) {
  const Matrix<double> x = Gaussian(30'000, 3);
  const Matrix<double> origin = Moved(Gaussian(1, 3), 0, 0);
  const auto sorted = [&](const Matrix<double>& points, double unit = 1) {
    const PathLengths found =
        Find(points, {.points = Points(origin)}, {}, {.gamma = 1.5}).value();
    std::vector<double> values;
    for (const double value : found.to_rows.values())
      values.push_back(value / std::pow(unit, 1.5));
    std::ranges::sort(values);
    return values;
  };
  const std::vector<double> wanted = sorted(x);
  for (const double unit : {1e-60, 1e60})
    ExpectClose(sorted(Moved(x, unit, 0), unit), wanted);
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism,
                                1);
  EXPECT_EQ(sorted(Shuffled(x, 1)), wanted);
}

TEST(ShortestPaths, WorkOnOneOrTwoPoints) {
  EXPECT_EQ(Find(Column({3}), {{0}}, {{0}})->paths.at(0).rows, std::vector{0});
  EXPECT_EQ(Find(Column({3, 5}), {{1}})->to_rows(0, 0), 4);
}

TEST(ShortestPaths, NameWhatIsWrong) {
  const Matrix<double> x = Gaussian(50, 2);
  EXPECT_TRUE(Fails(Find(x, {}), "source: is missing"));
  EXPECT_TRUE(Fails(Find(x, {{50}}), "source: is 50"));
  EXPECT_TRUE(Fails(Find(x, {{0}}, {{-1}}), "targets: is -1"));
  EXPECT_TRUE(Fails(Find(x, {{0}}, {}, {.gamma = 0.9}), "gamma: is 0.9"));
  for (const double unit : {1e-90, 1e90})
    EXPECT_TRUE(Fails(Find(Moved(x, unit, 0), {{0}}, {}, {.gamma = 5}),
                      "beyond double precision"));
}

TEST(PathConstant, PredictsLongPathsOffItsTable) {
  EXPECT_NEAR(PathConstant(1, 3).value_or(0), 6, 1e-12);
  EXPECT_FALSE(PathConstant(6, 2));
  for (const auto& [d, gamma] :
       {std::pair{1, 1.8}, {2, 1.8}, {2, 3.4}, {3, 2.2}}) {
    RandomStream random(5, "strip");
    const double width = d == 1 ? 1 : d == 2 ? 0.15 : 0.1;
    Matrix<double> x(150'000, d);
    for (size_t i = 0; i < x.values().size(); ++i)
      x.values()[i] = random.Uniform() * (i % d == 0 ? 1 : width);
    std::fill_n(x.row(0), 2 * d, width / 2);
    x(0, 0) = 0;
    x(1, 0) = 1;
    const PathLengths found = Find(x, {{0}}, {{1}}, {.gamma = gamma}).value();
    const double slowness = std::pow(width, (d - 1) * (gamma - 1) / d);
    EXPECT_NEAR(found.to_targets(0, 0) * found.scale.value_or(0) / slowness, 1,
                0.04)
        << d << " " << gamma;
  }
}

}  // namespace
}  // namespace graphinfo
