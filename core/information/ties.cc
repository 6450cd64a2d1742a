#include "core/information/ties.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/base/quantile.h"
#include "core/base/random.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

// Fewer distinct rows than this are the levels of a discrete variable.
constexpr size_t kMinContinuousRows = 16;
constexpr size_t kMaxCopies = 10;
constexpr size_t kMaxAtoms = 10;

// Each distinct row, with every column counted in its own rounding steps.
absl::StatusOr<Matrix<double>> CellCoordinates(const Ties& ties,
                                               const Context& context) {
  Matrix<double> cells(ties.groups(), ties.columns.size());
  for (size_t j = 0; j < ties.columns.size(); ++j) {
    const Levels& levels = ties.columns[j];
    const std::vector<double> steps = levels.Steps();
    std::vector<double> cell(levels.size());
    for (size_t i = 1; i < levels.size(); ++i) {
      cell[i] =
          cell[i - 1] +
          std::min((levels.values[i] - levels.values[i - 1]) / steps[i], 4.0);
    }
    RETURN_IF_ERROR(context.ParallelEach(ties.groups(), 1, [&](size_t g) {
      cells(g, j) = cell[ties.level(g, j)];
    }));
  }
  return cells;
}

}  // namespace

Labels Ties::Classes() const {
  Labels labels{std::vector<uint32_t>(order.size()), groups()};
  for (size_t g = 0; g < groups(); ++g) {
    for (const uint32_t row : group(g)) labels.of_row[row] = g;
  }
  return labels;
}

void Ties::Keep(const std::vector<bool>& rows) {
  std::vector<uint32_t> kept;
  std::vector<uint32_t> ends = {0};
  for (size_t g = 0; g < groups(); ++g) {
    for (const uint32_t row : group(g)) {
      if (rows[row]) kept.push_back(row);
    }
    if (kept.size() > ends.back()) ends.push_back(kept.size());
  }
  starts = std::move(ends);
  order = Buffer<uint32_t>(kept.size());
  std::ranges::copy(kept, order.begin());
}

absl::StatusOr<Ties> FindTies(const Points& x, const Context& context) {
  ASSIGN_OR_RETURN(std::vector<Levels> columns, FindAllLevels(x, context));
  return GroupRows(std::move(columns), context);
}

absl::StatusOr<Ties> GroupRows(std::vector<Levels> columns,
                               const Context& context) {
  const size_t n = columns[0].of_row.size();
  Ties ties{std::move(columns), Buffer<uint32_t>(n), {}};

  // A radix sort, from the last column that can matter.
  size_t deciding = 1;
  while (deciding < ties.columns.size() &&
         ties.columns[deciding - 1].has_ties())
    ++deciding;
  std::iota(ties.order.begin(), ties.order.end(), 0);
  Buffer<uint32_t> sorted(n);
  for (size_t j = deciding; j-- > 0;) {
    const Levels& levels = ties.columns[j];
    std::vector<uint32_t> next(levels.size());
    std::exclusive_scan(levels.counts.begin(), levels.counts.end(),
                        next.begin(), 0U);
    RETURN_IF_ERROR(context.SerialEach(n, 1, [&](size_t i) {
      sorted[next[levels.of_row[ties.order[i]]]++] = ties.order[i];
    }));
    std::swap(ties.order, sorted);
  }

  const auto differ = [&](uint32_t a, uint32_t b) {
    return !ties.columns[deciding - 1].has_ties() ||
           std::any_of(ties.columns.begin(), ties.columns.end(),
                       [&](const Levels& levels) {
                         return levels.of_row[a] != levels.of_row[b];
                       });
  };
  ties.starts.reserve(n + 1);
  RETURN_IF_ERROR(context.SerialEach(n, deciding, [&](size_t i) {
    if (i == 0 || differ(ties.order[i - 1], ties.order[i]))
      ties.starts.push_back(i);
  }));
  ties.starts.push_back(n);
  return ties;
}

namespace {

// That two rows agree in the column.
double TieChance(const Levels& levels) {
  const auto n = static_cast<double>(levels.of_row.size());
  double chance = 0;
  for (const double count : levels.counts)
    chance += count * (count - 1) / (n * (n - 1));
  return chance;
}

bool HasTwoFineColumns(const Ties& ties) {
  return std::ranges::count_if(ties.columns, IsFine) >= 2;
}

// Chance repeats a row more often where rows are dense, and copying does not.
// By an F test of the groups' sizes among stretches of their order.
bool RepeatsCrowd(const Ties& ties) {
  constexpr size_t kStretches = 8;
  std::array<double, kStretches> sums{};
  std::array<double, kStretches> counts{};
  double squares = 0;
  for (size_t g = 0; g < ties.groups(); ++g) {
    const double size = std::log(ties.group(g).size());
    sums[g * kStretches / ties.groups()] += size;
    ++counts[g * kStretches / ties.groups()];
    squares += size * size;
  }
  const auto groups = static_cast<double>(ties.groups());
  double fitted = 0;
  for (size_t s = 0; s < kStretches; ++s)
    fitted += sums[s] * sums[s] / counts[s];
  const double between =
      fitted - std::pow(std::reduce(sums.begin(), sums.end()), 2) / groups;
  return between / (kStretches - 1) >
         3 * (squares - fitted) / (groups - kStretches) + 1e-9 * squares;
}

// Whether the repeats are those of a quantity that was worked out from rounded
// ones, such as a ratio. Its values lie on no grid, so nothing touches them.
// But chance leaves other rows that agree in the finest column alone.
bool RepeatsByChance(const Ties& ties, size_t repeated) {
  const size_t finest =
      std::ranges::max_element(ties.columns, {}, &Levels::size) -
      ties.columns.begin();
  double others_agree = 1;
  for (size_t j = 0; j < ties.columns.size(); ++j)
    others_agree *= j == finest ? 1 : TieChance(ties.columns[j]);
  if (others_agree > 0.999) return RepeatsCrowd(ties);
  // Heaped values and small counts also stand alone, but agree in every column
  // not much more often than independent columns would.
  const auto n = static_cast<double>(ties.order.size());
  double all_agree = 0;
  for (size_t g = 0; g < ties.groups(); ++g) {
    const auto size = static_cast<double>(ties.group(g).size());
    all_agree += size * (size - 1) / (n * (n - 1));
  }
  if (others_agree < 0.05 &&
      all_agree < 8 * others_agree * TieChance(ties.columns[finest]))
    return true;
  const auto near_misses =
      static_cast<double>(ties.groups() - ties.columns[finest].size());
  return near_misses >= 3 &&
         static_cast<double>(repeated) * (1 - others_agree) <
             10 * near_misses * others_agree;
}

// Chance fills any one cell near a row about as often as the row's own. This is
// how many probes have a neighbour at the commonest offset.
absl::StatusOr<size_t> FullestOffset(const Points& cells, const Points& probes,
                                     const Context& context) {
  ASSIGN_OR_RETURN(
      const Neighbors near,
      NearestNeighbors(cells, probes, {kMinContinuousRows}, context));
  std::unordered_map<uint64_t, size_t> tallies;
  size_t most = 0;
  for (size_t p = 0; p < probes.size(); ++p) {
    for (size_t k = 1; k < near.rows.columns(); ++k) {
      uint64_t offset = 0;
      for (size_t j = 0; j < cells.dimensions(); ++j)
        offset = Scramble(offset + 1) +
                 std::llround(cells(near.rows(p, k), j) - probes(p, j));
      most = std::max(most, ++tallies[offset]);
    }
  }
  return most;
}

absl::StatusOr<bool> RepeatsAreCopies(const Ties& ties,
                                      const Context& context) {
  const size_t groups = ties.groups();
  size_t repeated = 0;
  for (size_t g = 0; g < groups; ++g)
    repeated += ties.group(g).size() > 1 ? 1 : 0;
  if (RepeatsByChance(ties, repeated)) return false;

  ASSIGN_OR_RETURN(const Matrix<double> cells, CellCoordinates(ties, context));
  Matrix<double> probes(std::min<size_t>(groups, 1024), cells.columns());
  for (size_t p = 0; p < probes.rows(); ++p) {
    std::copy_n(cells.row(p * groups / probes.rows()), cells.columns(),
                probes.row(p));
  }
  ASSIGN_OR_RETURN(const Neighbors near,
                   NearestNeighbors(cells, probes, {2, Norm::kMax}, context));
  size_t touching = 0;
  for (size_t p = 0; p < probes.rows(); ++p)
    touching += near.distances(p, 1) < 1.5 ? 1 : 0;
  // As shares: repeated > 3 touching.
  const auto beyond = [&](size_t count) {
    return repeated * probes.rows() > 3 * count * groups;
  };
  if (beyond(touching)) return true;
  // In several columns a row has many cells around it, and is soon touched.
  // Where nearly all rows repeat, the law is more likely discrete.
  if (ties.columns.size() < 3 || 3 * repeated > 2 * groups ||
      !HasTwoFineColumns(ties) || !beyond(1))
    return false;
  ASSIGN_OR_RETURN(const size_t fullest, FullestOffset(cells, probes, context));
  return beyond(fullest);
}

}  // namespace

bool IsFine(const Levels& levels) {
  return !levels.has_ties() || TieChance(levels) < 0.1;
}

absl::StatusOr<Thinning> FindThinning(const Ties& ties,
                                      const Context& context) {
  if (ties.groups() == ties.order.size() || ties.groups() < kMinContinuousRows)
    return Thinning();
  std::vector<size_t> sizes(ties.groups());
  size_t divisor = 0;
  for (size_t g = 0; g < sizes.size(); ++g) {
    sizes[g] = ties.group(g).size();
    if (divisor != 1) divisor = std::gcd(divisor, sizes[g]);
  }
  ASSIGN_OR_RETURN(const bool copies, RepeatsAreCopies(ties, context));
  if (!copies) {
    // Equal groups are a design, such as a grid.
    const bool copied =
        divisor <= kMaxCopies && divisor * sizes.size() < ties.order.size();
    return Thinning{copied ? divisor : 1};
  }
  const size_t usual = Quantile(sizes, 0.5);
  std::erase_if(sizes, [&](size_t size) { return size < 8 * usual; });
  const size_t by_share = std::max(5 * usual, ties.order.size() / 50);
  if (sizes.size() <= kMaxAtoms)
    return Thinning{usual, std::min(8 * usual, by_share)};
  // Many heavy rows of like weight are a small class that was oversampled.
  std::ranges::sort(sizes);
  const size_t heavy = HasTwoFineColumns(ties) ? sizes[sizes.size() / 2] : 0;
  return Thinning{usual, std::max(by_share, 3 * heavy)};
}

}  // namespace graphinfo
