#include "core/information/rank_scores.h"

#include <algorithm>
#include <unordered_map>

#include "core/base/random.h"
#include "core/base/special.h"

namespace graphinfo {
namespace {

// Many wide gaps are a texture, such as that of near copies.
constexpr size_t kMaxBreaks = 10;
constexpr double kBreakWidth = 4;

// Whether the gap below a level is far wider than most gaps near it.
bool IsBreak(std::span<const double> values, size_t level) {
  constexpr size_t kNear = 16;
  if (level == 0 || values.size() <= kNear) return false;
  const size_t first =
      std::min(level - std::min(level, kNear / 2), values.size() - kNear - 1);
  const double narrow = (values[level] - values[level - 1]) / 30;
  size_t narrower = 0;
  for (size_t i = first; i < first + kNear; ++i)
    narrower += values[i + 1] - values[i] < narrow ? 1 : 0;
  return 4 * narrower >= 3 * kNear;
}

size_t Passed(std::span<const size_t> breaks, size_t level) {
  return std::ranges::upper_bound(breaks, level) - breaks.begin();
}

}  // namespace

absl::StatusOr<std::vector<std::vector<size_t>>> FindBreaks(
    std::span<const Levels> columns, std::span<const uint32_t> rows,
    const Context& context) {
  constexpr size_t kLeastCell = 20;
  std::vector<std::vector<size_t>> breaks(columns.size());
  RETURN_IF_ERROR(context.ParallelTry(columns.size(), [&](size_t j) {
    std::vector<size_t>& own = breaks[j];
    RETURN_IF_ERROR(
        context.SerialEach(columns[j].size(), 16, [&](size_t level) {
          if (own.size() <= kMaxBreaks && IsBreak(columns[j].values, level))
            own.push_back(level);
        }));
    if (own.size() > kMaxBreaks) own.clear();
    return absl::OkStatus();
  }));
  if (std::ranges::count_if(breaks,
                            [](const auto& own) { return !own.empty(); }) < 2)
    return breaks;
  std::vector<uint64_t> cells(rows.size());
  RETURN_IF_ERROR(
      context.ParallelEach(rows.size(), 4 * columns.size(), [&](size_t i) {
        for (size_t j = 0; j < columns.size(); ++j)
          cells[i] =
              Digest(cells[i], Passed(breaks[j], columns[j].of_row[rows[i]]));
      }));
  std::unordered_map<uint64_t, size_t> sizes;
  for (const uint64_t cell : cells) ++sizes[cell];
  size_t cramped = 0;
  for (const auto& [cell, size] : sizes)
    cramped += size < kLeastCell ? size : 0;
  if (sizes.size() > kMaxBreaks && 2 * cramped > rows.size())
    breaks.assign(columns.size(), {});
  return breaks;
}

absl::StatusOr<std::vector<double>> RankScores(const Levels& levels,
                                               std::span<const size_t> breaks,
                                               std::span<const uint32_t> rows,
                                               const Context& context) {
  std::vector<uint32_t> counts = levels.counts;
  if (rows.size() != levels.of_row.size()) {
    std::ranges::fill(counts, 0);
    RETURN_IF_ERROR(context.SerialEach(
        rows.size(), 1, [&](size_t i) { ++counts[levels.of_row[rows[i]]]; }));
  }
  std::vector<double> scores(levels.size());
  double below = 0;
  RETURN_IF_ERROR(context.SerialEach(levels.size(), 2, [&](size_t level) {
    // A level that none of the rows has gets a score too, which is not used.
    scores[level] = counts[level] == 0 ? 0.5
                                       : (below + counts[level] / 2.0) /
                                             static_cast<double>(rows.size());
    below += counts[level];
  }));
  RETURN_IF_ERROR(context.ParallelEach(levels.size(), 8, [&](size_t level) {
    scores[level] = NormalQuantile(scores[level]) +
                    kBreakWidth * static_cast<double>(Passed(breaks, level));
  }));
  return scores;
}

}  // namespace graphinfo
