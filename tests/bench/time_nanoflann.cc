// nanoflann at its best: dimension fixed at compile time, a threaded build
// where the version has one, and points stored and queried in tree order.

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>

#include <cmath>
#include <memory>
#include <nanoflann.hpp>
#include <numeric>

#include "tests/bench/timer.h"

namespace graphinfo {
namespace {

// NOLINTBEGIN(readability-identifier-naming): nanoflann's names.
template <int kDims>
struct Cloud {
  size_t kdtree_get_point_count() const { return size; }
  double kdtree_get_pt(size_t i, size_t j) const {
    return values[i * kDims + j];
  }
  template <typename Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

  const double* values;
  size_t size;
};
// NOLINTEND(readability-identifier-naming)

struct Found {
  std::unique_ptr<uint32_t[]> rows;
  std::unique_ptr<double[]> distances;
};

template <int kDims>
Found Search(const TimedCase& timed) {
  using Metric =
      std::conditional_t<(kDims > 10),
                         nanoflann::L2_Adaptor<double, Cloud<kDims>>,
                         nanoflann::L2_Simple_Adaptor<double, Cloud<kDims>>>;
  const size_t n = timed.rows;
  const size_t k = timed.k;
  Cloud<kDims> cloud{timed.values.data(), n};
  nanoflann::KDTreeSingleIndexAdaptorParams parameters(kDims <= 3 ? 16 : 32);
#if NANOFLANN_VERSION >= 0x150
  parameters.n_thread_build = kBenchThreads;
#endif
  nanoflann::KDTreeSingleIndexAdaptor<Metric, Cloud<kDims>, kDims> tree(
      kDims, cloud, parameters);
#if NANOFLANN_VERSION >= 0x150
  auto& positions = tree.vAcc_;
#else
  auto& positions = tree.vAcc;
#endif
  const auto order = positions;
  const auto sorted = std::make_unique_for_overwrite<double[]>(n * kDims);
  tbb::parallel_for(size_t{0}, n, [&](size_t i) {
    std::copy_n(&timed.values[size_t{order[i]} * kDims], kDims,
                &sorted[i * kDims]);
  });
  cloud.values = sorted.get();
  std::iota(positions.begin(), positions.end(), 0);

  Found found{std::make_unique_for_overwrite<uint32_t[]>(n * k),
              std::make_unique_for_overwrite<double[]>(n * k)};
  tbb::parallel_for(tbb::blocked_range<size_t>(0, n, 256), [&](auto range) {
    std::vector<uint32_t> near(k + 1);
    std::vector<double> squares(k + 1);
    for (size_t i = range.begin(); i < range.end(); ++i) {
      tree.knnSearch(&sorted[i * kDims], k + 1, near.data(), squares.data());
      for (size_t j = 0; j < k; ++j) {
        found.rows[order[i] * k + j] = order[near[j + 1]];
        found.distances[order[i] * k + j] = std::sqrt(squares[j + 1]);
      }
    }
  });
  return found;
}

template <int... kDims>
bool TimeOneOf(const TimedCase& timed) {
  const auto checksum = [&](const Found& found) {
    double sum = 0;
    for (size_t i = 1; i <= timed.rows; ++i)
      sum += found.distances[i * timed.k - 1];
    return sum;
  };
  return (
      (timed.columns == kDims &&
       (PrintBestTime([&] { return Search<kDims>(timed); }, checksum), true)) ||
      ...);
}

}  // namespace
}  // namespace graphinfo

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const tbb::global_control threads(
      tbb::global_control::max_allowed_parallelism, graphinfo::kBenchThreads);
  const graphinfo::TimedCase timed(argv);
  return graphinfo::TimeOneOf<2, 3, 4, 5, 7, 10, 16, 20, 50>(timed) ? 0 : 2;
}
