#include "core/information/unround.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/base/order.h"
#include "core/base/quantile.h"
#include "core/base/random.h"
#include "core/linalg/whitening.h"

namespace graphinfo {
namespace {

// If a column's ties lie on no grid, as those of a ratio of rounded numbers do:
// a large number of rows for one of its levels. Otherwise 0.
size_t HeapOffGrid(const Levels& levels, std::span<const double> steps,
                   std::span<const uint32_t> rows) {
  if (levels.size() < 32) return 0;
  std::vector<uint32_t> heaps(levels.size());
  for (const uint32_t row : rows) ++heaps[levels.of_row[row]];
  std::erase_if(heaps, [](uint32_t count) { return count < 2; });
  double touching = 0;
  for (size_t i = 1; i < levels.size(); ++i)
    touching +=
        levels.values[i] - levels.values[i - 1] < 1.5 * steps[i] ? 1 : 0;
  // On a grid, a cell is filled twice no more often than the next is filled.
  if (static_cast<double>(heaps.size()) <=
      1.5 * touching + 3 * std::sqrt(touching + 4))
    return 0;
  return Quantile(heaps, 0.9);
}

// Keeps every run-th value in order, more of them in the tails, and draws those
// between afresh. Of a continuous sample that makes another of the same law.
absl::Status EvenOut(Matrix<double>& points, size_t column, size_t run,
                     RandomStream random, const Context& context) {
  const size_t n = points.rows();
  ASSIGN_OR_RETURN(
      const Buffer<uint32_t> order,
      AscendingOrder(n, [&](size_t i) { return points(i, column); }, context));
  std::vector<double> sums;
  for (size_t first = 0; first + 1 < n && !context.stopped();
       first += sums.size()) {
    sums.resize(std::min({run, first / 2, (n - first) / 3}) + 1);
    double total = 0;
    for (double& sum : sums) sum = total -= std::log(random.Uniform());
    const double low = points(order[first], column);
    const double high = points(order[first + sums.size()], column);
    for (size_t k = 1; k < sums.size(); ++k)
      points(order[first + k], column) =
          std::lerp(low, high, sums[k - 1] / total);
  }
  return context.status();
}

}  // namespace

absl::StatusOr<std::vector<uint32_t>> RandomRows(const Ties& ties,
                                                 Thinning thinning,
                                                 uint64_t seed,
                                                 const Context& context) {
  std::vector<uint32_t> kept;
  kept.reserve(ties.order.size());
  RETURN_IF_ERROR(context.SerialEach(ties.groups(), 4, [&](size_t g) {
    const size_t size = ties.group(g).size();
    for (const uint32_t row :
         ties.group(g).first(size == 1 ? 1 : thinning.Kept(size)))
      kept.push_back(row);
  }));
  ASSIGN_OR_RETURN(std::vector<uint32_t> rows,
                   RandomOrder(kept.size(), {seed, "row order"}, context));
  RETURN_IF_ERROR(context.ParallelEach(
      rows.size(), 4, [&](size_t i) { rows[i] = kept[rows[i]]; }));
  return rows;
}

void WarnOfCopies(size_t kept, size_t given, Context& context) {
  if (kept == given) return;
  context.Warn("copied_rows",
               absl::StrCat(given - kept, " of ", given,
                            " rows are copies of others and were left out"));
}

absl::StatusOr<Matrix<double>> Dithered(std::span<const Levels> columns,
                                        std::span<const uint32_t> rows,
                                        uint64_t seed, const Context& context) {
  Matrix<double> points(rows.size(), columns.size());
  for (size_t j = 0; j < columns.size(); ++j) {
    const Levels& levels = columns[j];
    const bool tied = levels.size() < rows.size();
    const std::vector<double> steps =
        tied ? levels.Steps() : std::vector<double>();
    // An offset would swallow the noise; but near 0, a shift would merge
    // values.
    const double low = levels.values.front();
    const double centre = std::abs(low) > levels.values.back() - low ? low : 0;

    RETURN_IF_ERROR(context.ParallelFor(
        rows.size(), Context::kLightGrain, [&](size_t begin, size_t end) {
          RandomStream random(seed, "dither", Digest(j, begin));
          for (size_t i = begin; i < end; ++i) {
            const uint32_t level = levels.of_row[rows[i]];
            points(i, j) = levels.values[level] - centre +
                           (tied ? steps[level] * (random.Uniform() - 0.5) : 0);
          }
        }));
    if (const size_t heap = tied ? HeapOffGrid(levels, steps, rows) : 0;
        heap > 0)
      RETURN_IF_ERROR(
          EvenOut(points, j, 32 * heap, {seed, "even out", j}, context));
  }
  return points;
}

void WarnOfRounding(std::span<const Levels> columns, size_t rows,
                    Context& context) {
  const auto rounded = std::ranges::count_if(
      columns, [&](const Levels& levels) { return levels.size() < rows; });
  if (rounded == 0) return;
  context.Warn(
      "rounded",
      absl::StrCat("values repeat in ", rounded, " of ", columns.size(),
                   " columns; each was spread over its rounding step"));
}

bool Unevened(Levels& levels, RandomStream random) {
  std::vector<double>& values = levels.values;
  if (levels.has_ties() || values.size() < 10) return false;
  const auto n = static_cast<double>(values.size());
  const double step = (values.back() - values.front()) / (n - 1);
  const auto uneven = [&](double a, double b) {
    return std::abs(b - a - step) > step / 10;
  };
  if (std::ranges::adjacent_find(values, uneven) != values.end()) return false;
  double position = 0;
  for (double& value : values) value = position -= std::log(random.Uniform());
  position -= std::log(random.Uniform());
  for (double& value : values) value *= n * step / position;
  return true;
}

std::optional<size_t> FindAtom(const Levels& levels, size_t observations) {
  constexpr size_t kBeside = 8;
  const std::vector<uint32_t>& counts = levels.counts;
  const size_t level = std::ranges::max_element(counts) - counts.begin();
  if (counts.size() <= 4 * kBeside ||
      100 * size_t{counts[level]} < levels.of_row.size())
    return std::nullopt;
  // The levels beside a mere mode are common too.
  const size_t first = std::min(level - std::min(level, kBeside),
                                counts.size() - 2 * kBeside - 1);
  const size_t beside =
      std::accumulate(&counts[first], &counts[first + 2 * kBeside] + 1,
                      size_t{0}) -
      counts[level];
  const size_t others = levels.of_row.size() - counts[level];
  const bool stands_out = 2 * kBeside * counts[level] > 15 * beside;
  const bool level_ground =
      beside * (counts.size() - 1) < 2 * (2 * kBeside) * others;
  // Rows that are whole copies aside, the other values hardly repeat.
  const bool continuous =
      4 * counts.size() > 3 * std::min(others, observations);
  return stands_out && level_ground && continuous ? std::optional(level)
                                                  : std::nullopt;
}

absl::StatusOr<std::optional<size_t>> FindDependentColumn(
    const Points& x, const Context& context) {
  ASSIGN_OR_RETURN(const Whitened white, Whiten(x, context));
  if (!white.dependent_column) return std::nullopt;
  std::vector<uint32_t> tame(x.size());
  std::iota(tame.begin(), tame.end(), 0);
  for (size_t j = 0; j <= *white.dependent_column; ++j) {
    ASSIGN_OR_RETURN(const Levels levels, FindLevels(x, j, context));
    const double centre = levels.Median();
    const double reach = 1e6 * levels.Spread();
    std::erase_if(tame, [&](uint32_t row) {
      return std::abs(x(row, j) - centre) > reach;
    });
  }
  if (tame.size() == x.size() || tame.size() <= x.dimensions() + 1)
    return white.dependent_column;
  ASSIGN_OR_RETURN(const Whitened again, Whiten(Gather(x, tame), context));
  return again.dependent_column;
}

}  // namespace graphinfo
