#include "core/base/random.h"

#include <array>
#include <map>
#include <set>

#include "tests/support/expect.h"

namespace graphinfo {
namespace {

TEST(RandomStream, MatchesThePublishedPhiloxVector) {
  // Philox4x64-10 with counter and key 0, from Random123's known answers.
  RandomStream random(0, "");
  EXPECT_EQ(random.Bits(), 0x16554d9eca36314c);
  EXPECT_EQ(random.Bits(), 0xdb20fe9d672d0fdc);
}

TEST(RandomStream, SeedPurposeAndIndexEachMakeANewStream) {
  const std::set firsts = {
      RandomStream(0, "a").Bits(), RandomStream(1, "a").Bits(),
      RandomStream(0, "b").Bits(), RandomStream(0, "a", 1).Bits()};
  EXPECT_EQ(firsts.size(), 4);
}

TEST(RandomStream, ShufflesUniformly) {
  RandomStream random(3, "test");
  std::map<std::array<int, 3>, int> counts;
  for (int i = 0; i < 60'000; ++i) {
    std::array items = {0, 1, 2};
    random.Shuffle<int>(items);
    ++counts[items];
  }
  ASSERT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 10'000, 400);
}

}  // namespace
}  // namespace graphinfo
