#include "core/base/order.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "tests/support/clouds.h"
#include "tests/support/expect.h"

namespace graphinfo {
namespace {

TEST(AscendingOrder, EqualsAStableSort) {
  for (const std::string_view shape : {"cauchy", "grid", "line", "identical"}) {
    const Matrix<double> x = Cloud(shape, 150'000, 1);
    std::vector<uint32_t> expected(x.rows());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, {}, [&](size_t i) { return x(i, 0); });
    const auto order =
        AscendingOrder(x.rows(), [&](size_t i) { return x(i, 0); }, {});
    EXPECT_TRUE(std::ranges::equal(*order, expected)) << shape;
  }
}

TEST(AscendingOrder, SeesTheLastBits) {
  for (const size_t n : {7, 1024, 70'000}) {
    // A few rounding steps apart, on both sides of 0.
    const Matrix<double> x = Gaussian(n, 1);
    const auto key = [&](size_t i) {
      return std::copysign(1e9, x(i, 0)) + 1e-4 * x(i, 0);
    };
    std::vector<uint32_t> expected(n);
    std::ranges::iota(expected, 0);
    std::ranges::stable_sort(expected, {}, key);
    EXPECT_TRUE(std::ranges::equal(*AscendingOrder(n, key, {}), expected)) << n;
  }
}

TEST(AscendingOrder, BothZerosTie) {
  const auto order =
      AscendingOrder(2, [](size_t i) { return i == 0 ? 0.0 : -0.0; }, {});
  EXPECT_EQ((*order)[0], 0);
}

}  // namespace
}  // namespace graphinfo
