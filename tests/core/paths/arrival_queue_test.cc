#include "core/paths/arrival_queue.h"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "core/base/random.h"

namespace graphinfo {
namespace {

TEST(ArrivalQueue, AgreesWithAnOrderedSetOnEveryScale) {
  for (const double decades : {0.0, 1.0, 30.0, 250.0}) {
    RandomStream random(1, "queue");
    ArrivalQueue queue;
    std::multiset<double> model;
    const auto current = [](const ArrivalQueue::Entry& entry) {
      return entry.item == 0;
    };
    double now = 0;
    for (int step = 0; step < 60'000 || !model.empty(); ++step) {
      // The queue grows, and then drains. A third of the entries are stale.
      for (size_t i = step < 60'000 ? random.Below(5) : 0; i > 0; --i) {
        const double time =
            now +
            std::pow(10, decades * (random.Uniform() - 0.5)) * random.Below(3);
        const bool stale = random.Below(3) == 0;
        queue.Push(time, stale ? 1 : 0);
        if (!stale) model.insert(time);
      }
      const ArrivalQueue::Entry* next = queue.Peek(current);
      ASSERT_EQ(next == nullptr, model.empty());
      if (next == nullptr) continue;
      ASSERT_EQ(now = next->time(), *model.begin());
      queue.Pop();
      model.erase(model.begin());
    }
  }
}

}  // namespace
}  // namespace graphinfo
