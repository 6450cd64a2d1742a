#include "core/information/unround.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/base/order.h"
#include "core/base/random.h"

namespace graphinfo {
namespace {

// Input rows; with `distinct`, one of each group.
absl::StatusOr<std::vector<uint32_t>> RandomRows(const Ties& ties,
                                                 bool distinct, uint64_t seed,
                                                 const Context& context) {
  ASSIGN_OR_RETURN(std::vector<uint32_t> rows,
                   RandomOrder(distinct ? ties.groups() : ties.order.size(),
                               {seed, "row order"}, context));
  RETURN_IF_ERROR(context.ParallelEach(rows.size(), 4, [&](size_t i) {
    rows[i] = ties.order[distinct ? ties.starts[rows[i]] : rows[i]];
  }));
  return rows;
}

}  // namespace

absl::StatusOr<Matrix<double>> ShuffledRows(const Points& x, const Ties& ties,
                                            uint64_t seed,
                                            const Context& context) {
  ASSIGN_OR_RETURN(const std::vector<uint32_t> rows,
                   RandomRows(ties, false, seed, context));
  Matrix<double> points(x.size(), x.dimensions());
  RETURN_IF_ERROR(context.ParallelEach(x.size(), x.dimensions(), [&](size_t i) {
    std::copy_n(x.row(rows[i]), x.dimensions(), points.row(i));
  }));
  return points;
}

absl::StatusOr<Matrix<double>> Unrounded(const Points& x, const Ties& ties,
                                         uint64_t seed, Context& context) {
  ASSIGN_OR_RETURN(const bool copies, RepeatsAreCopies(ties, context));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> rows,
                   RandomRows(ties, copies, seed, context));
  Matrix<double> points(rows.size(), x.dimensions());
  size_t rounded = 0;
  for (size_t j = 0; j < x.dimensions(); ++j) {
    const Levels& levels = ties.columns[j];
    const bool tied = levels.size() < rows.size();
    const std::vector<double> steps =
        tied ? levels.Steps() : std::vector<double>();
    const double centre =
        levels.Median();  // An offset would swallow the noise.
    rounded += tied ? 1 : 0;
    RETURN_IF_ERROR(context.ParallelFor(
        rows.size(), Context::kLightGrain, [&](size_t begin, size_t end) {
          RandomStream random(seed, "dither", Digest(j, begin));
          for (size_t i = begin; i < end; ++i) {
            const uint32_t level = levels.of_row[rows[i]];
            points(i, j) = levels.values[level] - centre +
                           (tied ? steps[level] * (random.Uniform() - 0.5) : 0);
          }
        }));
  }
  if (copies) {
    context.Warn("copied_rows",
                 absl::StrCat(x.size() - rows.size(), " of ", x.size(),
                              " rows are copies of others and were left out"));
  }
  if (rounded > 0) {
    context.Warn(
        "rounded",
        absl::StrCat("values repeat in ", rounded, " of ", x.dimensions(),
                     " columns; each was spread over its rounding step"));
  }
  return points;
}

std::optional<size_t> FindAtom(const Ties& ties, size_t column) {
  constexpr size_t kBeside = 8;
  const std::vector<uint32_t>& counts = ties.columns[column].counts;
  const size_t level = std::ranges::max_element(counts) - counts.begin();
  if (counts.size() <= 4 * kBeside ||
      100 * size_t{counts[level]} < ties.order.size())
    return std::nullopt;
  // The levels beside a mere mode are common too.
  const size_t first = std::min(level - std::min(level, kBeside),
                                counts.size() - 2 * kBeside - 1);
  const size_t beside =
      std::accumulate(&counts[first], &counts[first + 2 * kBeside] + 1,
                      size_t{0}) -
      counts[level];
  const size_t others = ties.order.size() - counts[level];
  const bool stands_out = 2 * kBeside * counts[level] > 15 * beside;
  const bool level_ground =
      beside * (counts.size() - 1) < 2 * (2 * kBeside) * others;
  // Rows that are whole copies aside, the other values hardly repeat.
  const bool continuous =
      4 * counts.size() > 3 * std::min(others, ties.groups());
  return stands_out && level_ground && continuous ? std::optional(level)
                                                  : std::nullopt;
}

}  // namespace graphinfo
