#include "core/spatial/ball_count.h"

#include "core/spatial/norm.h"
#include "tests/core/spatial/vector_targets.h"
#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

void ExpectBruteForceCounts() {
  for (const std::string_view shape : CloudShapes()) {
    for (const size_t d : {1, 2, 5}) {
      const Matrix<double> x = Cloud(shape, 500, d);
      const auto distance = [&](size_t a, size_t b) {
        return ReducedDistance(Norm::kMax, x.row(a), x.row(b), d);
      };
      std::vector<double> radii(x.rows());
      for (size_t i = 0; i < x.rows(); ++i)
        radii[i] = std::max(distance(i, (7 * i + 3) % x.rows()), 5e-324);
      const Buffer<uint32_t> counts = CountWithin(x, radii, {}).value();
      for (size_t i = 0; i < x.rows(); ++i) {
        size_t inside = 0;
        for (size_t j = 0; j < x.rows(); ++j)
          inside += distance(i, j) < radii[i] ? 1 : 0;
        ASSERT_EQ(counts[i], inside) << shape << " d=" << d << " row " << i;
      }
    }
  }
}

TEST(BallCount, MatchesBruteForceAtRadiiThatTouchPoints) {
  ForEachVectorTarget(ExpectBruteForceCounts);
}

TEST(BallCount, CountsLatticePointsInACircle) {
  Matrix<double> lattice(size_t{41} * 41, 2);
  for (size_t i = 0; i < lattice.rows(); ++i) {
    const size_t line = i / 41;
    lattice(i, 0) = static_cast<double>(line) - 20;
    lattice(i, 1) = static_cast<double>(i % 41) - 20;
  }
  const double origin[] = {0, 0};
  // Gauss's circle problem, with the points on the circle counted.
  EXPECT_EQ(CountNear(lattice, {origin, 1, 2}, 10, {}).value()[0], 317);
}

}  // namespace
}  // namespace graphinfo
