#include "core/information/supports.h"

#include <algorithm>

#include "core/base/checks.h"
#include "core/base/columns.h"
#include "core/information/unround.h"

namespace graphinfo {
namespace {

constexpr size_t kMaxLinearColumns = 200;
// Fewer equal values than this prove nothing.
constexpr size_t kMinEqual = 10;

std::string ValueMismatch(const Points& x, const Points& y, size_t column,
                          const Levels& levels, bool in_part) {
  if (!levels.has_ties()) return "";
  const std::span<const uint32_t> all = levels.of_row;
  const std::span<const uint32_t> rows[] = {all.first(x.size()),
                                            all.last(y.size())};
  const auto describe = [&](size_t own, size_t level, size_t count) {
    return absl::StrCat(ColumnName(x, column), " is exactly ",
                        levels.values[level], " in ", count, " rows of ",
                        (own == 0 ? x : y).name(), " and in none of ",
                        (own == 0 ? y : x).name());
  };
  for (size_t own = 0; own < 2; ++own) {
    const size_t count = std::ranges::count(rows[own], rows[own][0]);
    if (count == rows[own].size() && count == levels.counts[rows[own][0]] &&
        count >= kMinEqual)
      return describe(own, rows[own][0], count);
  }
  const std::optional<size_t> atom =
      in_part ? FindAtom(levels, all.size()) : std::nullopt;
  if (atom && levels.counts[*atom] * y.size() >= kMinEqual * x.size() &&
      std::ranges::count(rows[1], *atom) == 0)
    return describe(0, *atom, levels.counts[*atom]);
  return "";
}

absl::StatusOr<std::optional<size_t>> DependentAmong(
    const Points& x, std::span<const size_t> columns, const Context& context) {
  if (columns.size() < 2 || columns.size() > kMaxLinearColumns ||
      x.size() < 2 * columns.size() + kMinEqual)
    return std::nullopt;
  ASSIGN_OR_RETURN(const Matrix<double> part,
                   SelectColumns(x, columns, context));
  ASSIGN_OR_RETURN(const std::optional<size_t> dependent,
                   FindDependentColumn(part, context));
  return dependent ? std::optional(columns[*dependent]) : std::nullopt;
}

}  // namespace

absl::StatusOr<Supports> CompareSupports(const Points& x, const Points& y,
                                         const Points& pooled,
                                         std::span<const Levels> levels,
                                         bool in_part, const Context& context) {
  Supports supports;
  for (size_t j = 0; j < levels.size(); ++j) {
    RETURN_IF_ERROR(context.status());
    supports.mismatch = ValueMismatch(x, y, j, levels[j], in_part);
    if (!supports.mismatch.empty()) return supports;
    if (levels[j].size() > 1) supports.columns.push_back(j);
  }
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<size_t> fixed,
                     DependentAmong(pooled, supports.columns, context));
    if (!fixed) break;
    std::erase(supports.columns, *fixed);
  }
  // Columns of few values can meet a relation by chance, and so can copies.
  for (const Points* own : {&x, &y}) {
    std::vector<size_t> continuous = supports.columns;
    std::erase_if(continuous, [&](size_t j) {
      return 10 * levels[j].size() < 9 * pooled.size();
    });
    ASSIGN_OR_RETURN(const std::optional<size_t> fixed,
                     DependentAmong(*own, continuous, context));
    if (fixed && 10 * (pooled.size() - levels[*fixed].size()) < own->size()) {
      supports.mismatch = absl::StrCat(
          ColumnName(x, *fixed), " is a linear function of other columns in ",
          own->name(), ", and not the same one in ",
          (own == &x ? y : x).name());
    }
  }
  return supports;
}

}  // namespace graphinfo
