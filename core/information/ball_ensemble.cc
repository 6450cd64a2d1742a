#include "core/information/ball_ensemble.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "core/spatial/ball_count.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

constexpr int kRadii = 3;
constexpr size_t kNeighbor = 9;

// `sorted` has the classes one after another, from `starts`.
absl::StatusOr<double> ErrorAt(const Points& sorted,
                               std::span<const size_t> starts, double radius,
                               const Context& context) {
  std::vector<uint32_t> rivals(sorted.size());
  double right = 0;
  for (size_t c = 0; c + 1 < starts.size(); ++c) {
    const size_t first = starts[c];
    const size_t size = starts[c + 1] - first;
    if (size == 0) continue;
    ASSIGN_OR_RETURN(
        const Buffer<uint32_t> counts,
        CountNear(sorted.Rows(first, first + size),
                  sorted.Rows(first, sorted.size()), radius, context));
    right += context.Sum(size, [&](size_t i) {
      const double rival = rivals[first + i];
      return rival == 0 ? 1 : std::max(0.0, 1 - rival / (counts[i] - 1));
    });
    for (size_t i = size; i < counts.size(); ++i)
      rivals[first + i] = std::max(rivals[first + i], counts[i]);
  }
  return 1 - right / static_cast<double>(sorted.size());
}

}  // namespace

absl::StatusOr<double> EnsembleBayesError(const Points& x, const Labels& labels,
                                          const Context& context) {
  std::vector<uint32_t> rows;
  std::vector<size_t> starts = {0};
  for (const std::vector<uint32_t>& members : labels.Members()) {
    rows.insert(rows.end(), members.begin(), members.end());
    starts.push_back(rows.size());
  }
  const Matrix<double> sorted = Gather(x, rows);
  const size_t k = std::min(kNeighbor, x.size() - 1);
  ASSIGN_OR_RETURN(const Neighbors near,
                   NearestNeighbors(sorted, {static_cast<int>(k)}, context));
  const double least = context.Sum(x.size(), [&](size_t i) {
    return near.distances(i, k - 1);
  }) / static_cast<double>(x.size());
  double error = 0;
  for (int i = 0; i < kRadii; ++i) {
    const double angle = std::numbers::pi * (i + 0.5) / kRadii;
    double weight = 1;
    for (int j = 1; j <= kRadii - 2; ++j)
      weight += 2 * std::cos(j * std::numbers::pi) * std::cos(j * angle);
    ASSIGN_OR_RETURN(const double own,
                     ErrorAt(sorted, starts,
                             least * (1 + (1 + std::cos(angle)) / 4), context));
    error += weight * own / kRadii;
  }
  return error;
}

}  // namespace graphinfo
