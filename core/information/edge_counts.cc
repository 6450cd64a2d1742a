#include "core/information/edge_counts.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/base/random.h"
#include "core/base/special.h"

namespace graphinfo {
namespace {

EdgeCounts Count(std::span<const int32_t> edges,
                 std::span<const uint32_t> labels) {
  std::array<size_t, 3> by_sum{};
  for (size_t e = 0; e < edges.size(); e += 2)
    ++by_sum[labels[edges[e]] + labels[edges[e + 1]]];
  return {static_cast<double>(by_sum[0]), static_cast<double>(by_sum[2]),
          static_cast<double>(by_sum[1])};
}

std::vector<size_t> Degrees(std::span<const int32_t> edges, size_t vertices) {
  std::vector<size_t> degrees(vertices);
  for (const int32_t vertex : edges) ++degrees[vertex];
  return degrees;
}

// Counts edges from the neighbours of one class alone, so that a labelling
// costs no more than the smaller sample.
class Relabeller {
 public:
  Relabeller(std::span<const int32_t> edges, std::span<const uint32_t> labels)
      : vertices_(labels.size()),
        starts_(vertices_ + 1),
        neighbors_(edges.size()) {
    const auto seconds = static_cast<size_t>(std::ranges::count(labels, 1));
    draws_first_ = 2 * seconds >= vertices_;
    drawn_ = draws_first_ ? vertices_ - seconds : seconds;
    const std::vector<size_t> degrees = Degrees(edges, vertices_);
    std::inclusive_scan(degrees.begin(), degrees.end(), starts_.begin());
    starts_.back() = edges.size();
    for (size_t end = 0; end < edges.size(); ++end)
      neighbors_[--starts_[edges[end]]] = edges[end ^ 1];
  }

  // About the work of one Draw().
  size_t cost() const { return drawn_ * (2 + neighbors_.size() / vertices_); }

  // `marks` has a zero for each vertex, before and after.
  EdgeCounts Draw(RandomStream& random, std::vector<uint8_t>& marks,
                  std::vector<size_t>& chosen) const {
    chosen.clear();
    size_t within = 0;
    size_t ends = 0;
    for (size_t last = vertices_ - drawn_; last < vertices_; ++last) {
      size_t vertex = random.Below(last + 1);  // Floyd's sampling.
      if (marks[vertex] != 0) vertex = last;
      for (size_t i = starts_[vertex]; i < starts_[vertex + 1]; ++i)
        within += marks[neighbors_[i]];
      ends += starts_[vertex + 1] - starts_[vertex];
      marks[vertex] = 1;
      chosen.push_back(vertex);
    }
    for (const size_t vertex : chosen) marks[vertex] = 0;
    const size_t cross = ends - 2 * within;
    const size_t rest = neighbors_.size() / 2 - within - cross;
    return {static_cast<double>(draws_first_ ? within : rest),
            static_cast<double>(draws_first_ ? rest : within),
            static_cast<double>(cross)};
  }

 private:
  size_t vertices_;
  size_t drawn_;
  bool draws_first_;
  std::vector<size_t> starts_;
  std::vector<int32_t> neighbors_;
};

}  // namespace

NullMoments::NullMoments(std::span<const int32_t> edges,
                         std::span<const uint32_t> labels)
    : observed_(Count(edges, labels)) {
  const auto all = static_cast<double>(labels.size());
  const auto n = static_cast<double>(std::ranges::count(labels, 1));
  const double m = all - n;
  const double e = static_cast<double>(edges.size()) / 2;
  double scatter = 0;  // G - 4 E^2 / N
  for (const size_t degree : Degrees(edges, labels.size())) {
    scatter += std::pow(static_cast<double>(degree) - 2 * e / all, 2);
  }
  const double pairs = all * (all - 1);
  first_weight_ = (n - 1) / (all - 2);
  mean_ = {e * m * (m - 1) / pairs, e * n * (n - 1) / pairs,
           2 * e * m * n / pairs};
  difference_variance_ = m * n / pairs * scatter;
  // Exactly 0 for a star or a complete graph, but for rounding.
  const double shape = e * (1 - 2 * e / pairs) - scatter / (all - 2);
  weighted_variance_ =
      shape < 1e-12 * e
          ? 0
          : m * (m - 1) * n * (n - 1) / (pairs * (all - 2) * (all - 3)) * shape;
}

double NullMoments::cross_variance() const {
  return 4 * weighted_variance_ +
         std::pow(1 - 2 * first_weight_, 2) * difference_variance_;
}

double NullMoments::ChenFriedman(const EdgeCounts& counts) const {
  const double first = counts.within_first - mean_.within_first;
  const double second = counts.within_second - mean_.within_second;
  const auto score = [](double excess, double variance) {
    return variance > 0 ? excess * excess / variance : 0;
  };
  return score(first_weight_ * first + (1 - first_weight_) * second,
               weighted_variance_) +
         score(first - second, difference_variance_);
}

double NullMoments::ChenFriedmanTail(double statistic) const {
  return weighted_variance_ > 0 && difference_variance_ > 0
             ? std::exp(-statistic / 2)
             : 2 * NormalCdf(-std::sqrt(statistic));
}

double NullMoments::DifferenceTail() const {
  if (difference_variance_ == 0) return 1;
  const double excess = (observed_.within_first - mean_.within_first) -
                        (observed_.within_second - mean_.within_second);
  return 2 * NormalCdf(-std::abs(excess) / std::sqrt(difference_variance_));
}

absl::StatusOr<double> PermutationPValue(
    std::span<const int32_t> edges, std::span<const uint32_t> labels,
    absl::FunctionRef<double(const EdgeCounts&)> statistic, size_t permutations,
    uint64_t seed, const Context& context) {
  const double observed = statistic(Count(edges, labels));
  // Equal statistics count, whatever rounding did to them.
  const double threshold = observed - 1e-12 * std::abs(observed);
  const Relabeller relabeller(edges, labels);
  std::atomic<size_t> extreme = 1;
  RETURN_IF_ERROR(context.ParallelFor(
      permutations, 16 * Context::kLightGrain / relabeller.cost() + 1,
      [&](size_t begin, size_t end) {
        RandomStream random(seed, "permutations", begin);
        std::vector<uint8_t> marks(labels.size());
        std::vector<size_t> chosen;
        size_t count = 0;
        for (size_t i = begin; i < end; ++i) {
          count +=
              statistic(relabeller.Draw(random, marks, chosen)) >= threshold
                  ? 1
                  : 0;
        }
        extreme += count;
      }));
  return static_cast<double>(extreme) / static_cast<double>(permutations + 1);
}

}  // namespace graphinfo
