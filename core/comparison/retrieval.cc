#include "core/comparison/retrieval.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace graphinfo {

absl::StatusOr<Retrieval> Retrieve(const Matrix<double>& table, bool distances,
                                   const Labels& labels,
                                   const Context& context) {
  const size_t n = table.rows();
  const std::vector<size_t> sizes = labels.Sizes();
  // Values this close differ by rounding.
  const double tie = 1e-11 * std::abs(std::ranges::max(table.values()));
  Retrieval found{std::vector<double>(n - 1)};
  double queries = 0;
  RETURN_IF_ERROR(context.SerialEach(n, 16 * n, [&](size_t query) {
    const auto wanted = static_cast<double>(sizes[labels.of_row[query]] - 1);
    if (wanted == 0) return;
    ++queries;
    std::vector<std::pair<double, bool>> ranked;
    for (size_t j = 0; j < n; ++j) {
      if (j != query)
        ranked.emplace_back(distances ? table(query, j) : -table(query, j),
                            labels.of_row[j] == labels.of_row[query]);
    }
    std::ranges::sort(ranked);
    for (size_t begin = 0, end = 0; begin < n - 1; begin = end) {
      double hits = 0;
      for (; end < n - 1 && ranked[end].first <= ranked[begin].first + tie;
           ++end)
        hits += ranked[end].second ? 1 : 0;
      const double chance = hits / static_cast<double>(end - begin);
      if (begin == 0) found.nearest_accuracy += chance;
      for (size_t rank = begin; rank < end; ++rank)
        found.recall[rank] += chance / wanted;
    }
  }));
  std::partial_sum(found.recall.begin(), found.recall.end(),
                   found.recall.begin());
  for (double& share : found.recall) share = std::min(share / queries, 1.0);
  found.auc = std::reduce(found.recall.begin(), found.recall.end()) /
              static_cast<double>(n - 1);
  found.nearest_accuracy /= queries;
  return found;
}

}  // namespace graphinfo
