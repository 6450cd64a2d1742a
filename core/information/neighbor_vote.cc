#include "core/information/neighbor_vote.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/spatial/neighbors.h"

namespace graphinfo {

absl::StatusOr<Performance> NeighborVote(const Points& x, const Labels& labels,
                                         std::span<const uint32_t> rows,
                                         size_t voters,
                                         const Context& context) {
  Performance best = Guessing(labels);
  const size_t most = std::min(x.size() - 1, voters);
  ASSIGN_OR_RETURN(const Neighbors near,
                   NearestNeighbors(x, Gather(x, rows),
                                    {static_cast<int>(most + 1)}, context));
  std::vector<Performance> votes;
  for (size_t k = 1; k <= most; k = 2 * k + 1)
    votes.push_back(
        {absl::StrCat(k, " nearest neighbours"), 0, 0, rows.size()});
  const double each = 1 / static_cast<double>(rows.size());
  std::vector<double> counts(labels.classes);
  RETURN_IF_ERROR(
      context.SerialEach(rows.size(), most + 6 * labels.classes, [&](size_t q) {
        std::ranges::fill(counts, 0);
        const uint32_t label = labels.of_row[rows[q]];
        size_t j = 0;
        size_t taken = 0;
        for (Performance& vote : votes) {
          for (const size_t k = 2 * taken + 1; taken < k; ++j) {
            if (std::cmp_equal(near.rows(q, j), rows[q])) continue;
            counts[labels.of_row[near.rows(q, j)]] += 1;
            ++taken;
          }
          const auto k = static_cast<double>(taken);
          const double squares = std::inner_product(
              counts.begin(), counts.end(), counts.begin(), 0.0);
          vote.brier += each * (1 + (squares / k - 2 * counts[label]) / k);
          vote.error += each * ErrorOf(counts, label);
        }
      }));
  for (const Performance& vote : votes) {
    if (vote.brier < best.brier) best = vote;
  }
  return best;
}

}  // namespace graphinfo
