#include <oneapi/tbb/global_control.h>

#include <numeric>

#include "core/spatial/neighbors.h"
#include "core/spatial/spanning_tree.h"
#include "tests/bench/timer.h"

int main(int argc, char** argv) {
  using namespace graphinfo;  // NOLINT(google-build-using-namespace)
  if (argc != 5) return 2;
  const tbb::global_control threads(
      tbb::global_control::max_allowed_parallelism, kBenchThreads);
  const TimedCase timed(argv);
  const Points x(timed.values.data(), timed.rows, timed.columns);
  const Context context;
  if (timed.task == "mst") {
    PrintBestTime(
        [&] { return MinimumSpanningTrees(x, {timed.k}, context).value(); },
        [](const SpanningTrees& trees) {
          return std::accumulate(trees.lengths.begin(), trees.lengths.end(),
                                 0.0);
        });
    return 0;
  }
  PrintBestTime([&] { return NearestNeighbors(x, {timed.k}, context).value(); },
                [&](const Neighbors& found) {
                  return context.Sum(x.size(), [&](size_t i) {
                    return found.distances(i, timed.k - 1);
                  });
                });
}
