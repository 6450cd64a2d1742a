#include "core/information/twins.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "core/base/random.h"
#include "core/information/gaussianize.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

// Squared, in the ranks of the levels.
double Distance(const Ties& ties, uint32_t a, uint32_t b) {
  double sum = 0;
  for (const Levels& levels : ties.columns) {
    const double gap = static_cast<double>(levels.of_row[a]) - levels.of_row[b];
    sum += std::pow(gap / static_cast<double>(levels.size()), 2);
  }
  return sum;
}

// Whether `twin` is among the three of `others` that are nearest to `row`. For
// a row of no relation, the first few others settle it.
bool IsNear(const Ties& ties, uint32_t row, uint32_t twin,
            std::span<const uint32_t> others) {
  const double own = Distance(ties, row, twin);
  int rivals = 0;
  return std::ranges::none_of(others, [&](uint32_t other) {
    return Distance(ties, row, other) <= own && ++rivals > 3;
  });
}

void KeepAndWarn(Ties& ties, const std::vector<bool>& rows, Context& context) {
  ties.Keep(rows);
  context.Warn("paired_rows",
               "the two samples match row for row, so one row of each pair was "
               "used; a paired test would see more");
}

}  // namespace

absl::Status DropTwins(Ties& ties, std::span<const uint32_t> classes,
                       uint64_t seed, Context& context) {
  const size_t pairs = classes.size() / 2;
  std::array<std::vector<uint32_t>, 2> members;
  for (uint32_t row = 0; row < classes.size(); ++row) {
    if (classes[row] > 1) return absl::OkStatus();
    members[classes[row]].push_back(row);
  }
  const auto& [first, second] = members;
  if (pairs < 20 || first.size() != second.size() ||
      std::ranges::count_if(
          ties.columns,
          [](const Levels& levels) { return levels.size() > 2; }) < 2)
    return absl::OkStatus();

  const size_t probes = std::min<size_t>(pairs, 64);
  double near = 0;
  RETURN_IF_ERROR(context.SerialFor(probes, 1, [&](size_t p, size_t) {
    const size_t i = p * pairs / probes;
    near += IsNear(ties, first[i], second[i], second) ? 1 : 0;
  }));
  // Samples that are merely sorted alike come near this.
  if (near < static_cast<double>(probes) * (0.15 + 3 / std::sqrt(pairs)))
    return absl::OkStatus();
  // A table beside itself is known not to differ.
  const auto equal = [&](uint32_t a, uint32_t b) {
    return Distance(ties, a, b) == 0;
  };
  if (std::ranges::equal(first, second, equal)) return absl::OkStatus();

  std::vector<bool> kept(classes.size());
  const std::vector<uint32_t> order =
      RandomStream(seed, "twins").Choose(pairs, pairs);
  for (size_t i = 0; i < pairs; ++i) kept[members[i % 2][order[i]]] = true;
  KeepAndWarn(ties, kept, context);
  return context.status();
}

absl::StatusOr<bool> DropStrayTwins(Ties& ties, const Points& points,
                                    std::span<const uint32_t> classes,
                                    uint64_t seed, Context& context) {
  std::array<std::vector<uint32_t>, 2> groups;
  for (uint32_t g = 0; g < ties.groups(); ++g)
    groups[classes[ties.group(g)[0]]].push_back(g);
  const size_t fewer = std::min(groups[0].size(), groups[1].size());
  if (fewer < 40) return false;
  ASSIGN_OR_RETURN(const Matrix<double> first,
                   NormalScores(Gather(points, groups[0]), context));
  ASSIGN_OR_RETURN(const Matrix<double> second,
                   NormalScores(Gather(points, groups[1]), context));
  ASSIGN_OR_RETURN(const Neighbors forth,
                   NearestNeighbors(second, first, {1}, context));
  ASSIGN_OR_RETURN(const Neighbors back,
                   NearestNeighbors(first, second, {1}, context));
  std::vector<bool> kept(classes.size(), true);
  size_t pairs = 0;
  for (const uint32_t i :
       RandomStream(seed, "twins").Choose(first.rows(), first.rows())) {
    const int32_t j = forth.rows(i, 0);
    if (std::cmp_not_equal(back.rows(j, 0), i)) continue;
    for (const uint32_t row :
         ties.group(pairs++ % 2 == 0 ? groups[0][i] : groups[1][j]))
      kept[row] = false;
  }
  // Chance pairs off about half of the rows, and more of the smaller sample.
  if (4 * pairs < 3 * (ties.groups() - fewer)) return false;
  KeepAndWarn(ties, kept, context);
  return true;
}

}  // namespace graphinfo
