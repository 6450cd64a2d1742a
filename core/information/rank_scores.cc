#include "core/information/rank_scores.h"

#include <algorithm>
#include <array>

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

}  // namespace

absl::StatusOr<std::vector<double>> RankScores(const Levels& levels,
                                               std::span<const uint32_t> rows,
                                               const Context& context) {
  std::vector<uint32_t> counts = levels.counts;
  if (rows.size() != levels.of_row.size()) {
    std::ranges::fill(counts, 0);
    RETURN_IF_ERROR(context.SerialEach(
        rows.size(), 1, [&](size_t i) { ++counts[levels.of_row[rows[i]]]; }));
  }
  std::vector<double> scores(levels.size());
  std::vector<size_t> breaks;
  double below = 0;
  RETURN_IF_ERROR(context.SerialEach(levels.size(), 16, [&](size_t level) {
    // A level that none of the rows has gets a score too, which is not used.
    scores[level] = counts[level] == 0 ? 0.5
                                       : (below + counts[level] / 2.0) /
                                             static_cast<double>(rows.size());
    below += counts[level];
    if (breaks.size() <= kMaxBreaks && IsBreak(levels.values, level))
      breaks.push_back(level);
  }));
  if (breaks.size() > kMaxBreaks) breaks.clear();
  RETURN_IF_ERROR(context.ParallelEach(levels.size(), 8, [&](size_t level) {
    const auto passed =
        std::ranges::upper_bound(breaks, level) - breaks.begin();
    scores[level] = NormalQuantile(scores[level]) +
                    kBreakWidth * static_cast<double>(passed);
  }));
  return scores;
}

}  // namespace graphinfo
