#include "core/base/order.h"

#include <algorithm>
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

TEST(AscendingOrder, BothZerosTie) {
  const auto order =
      AscendingOrder(2, [](size_t i) { return i == 0 ? 0.0 : -0.0; }, {});
  EXPECT_EQ((*order)[0], 0);
}

}  // namespace
}  // namespace graphinfo
