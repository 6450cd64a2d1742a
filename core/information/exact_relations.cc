#include "core/information/exact_relations.h"

#include <algorithm>

#include "core/information/levels.h"
#include "core/information/unround.h"

namespace graphinfo {
namespace {

// With fewer rows, chance can look exact.
constexpr size_t kMinRows = 12;
constexpr size_t kMinCurveRows = 80;
constexpr size_t kMaxLinearColumns = 200;

class Finder {
 public:
  Finder(const Points& rows, const Context& context)
      : rows_(rows), context_(context), orders_(rows.dimensions()) {}

  absl::Status SortColumns() {
    return context_.ParallelTry(rows_.dimensions(), [&](size_t j) {
      ASSIGN_OR_RETURN(const Levels levels, FindLevels(rows_, j, context_));
      if (10 * levels.size() < 9 * rows_.size()) return absl::OkStatus();
      orders_[j].resize(levels.size());
      for (size_t i = 0; i < rows_.size(); ++i)
        orders_[j][levels.of_row[i]] = i;
      return absl::OkStatus();
    });
  }

  bool IsContinuous(size_t column) const { return !orders_[column].empty(); }

  // Noise of any size makes a curve bend one way and the other at random.
  bool IsCurve(size_t column, size_t of) const {
    const std::vector<uint32_t>& order = orders_[of];
    if (order.size() < kMinCurveRows || !IsContinuous(column)) return false;
    const auto slope = [&](size_t i) {
      return (rows_(order[i + 1], column) - rows_(order[i], column)) /
             (rows_(order[i + 1], of) - rows_(order[i], of));
    };
    size_t turns = 0;
    for (size_t i = 0; i + 3 < order.size() && 8 * turns < order.size(); ++i)
      turns +=
          (slope(i + 1) - slope(i)) * (slope(i + 2) - slope(i + 1)) > 0 ? 0 : 1;
    return 8 * turns < order.size();
  }

  // Takes out of `columns` each that is linear in those before it, and returns
  // the continuous ones among them.
  absl::StatusOr<std::vector<size_t>> TakeLinear(
      std::vector<size_t>& columns) const {
    std::vector<size_t> taken;
    while (columns.size() > 1 && columns.size() <= kMaxLinearColumns &&
           2 * columns.size() < rows_.size()) {
      ASSIGN_OR_RETURN(const Matrix<double> part,
                       SelectColumns(rows_, columns, context_));
      ASSIGN_OR_RETURN(const std::optional<size_t> dependent,
                       FindDependentColumn(part, context_));
      if (!dependent) break;
      if (IsContinuous(columns[*dependent]))
        taken.push_back(columns[*dependent]);
      columns.erase(columns.begin() + static_cast<ptrdiff_t>(*dependent));
    }
    return taken;
  }

 private:
  const Points& rows_;
  const Context& context_;
  // A row for each level of a continuous column; empty for the others.
  std::vector<std::vector<uint32_t>> orders_;
};

}  // namespace

absl::StatusOr<std::optional<size_t>> FindCurve(const Points& rows,
                                                size_t first,
                                                const Context& context) {
  if (rows.dimensions() > kMaxLinearColumns) return std::nullopt;
  Finder finder(rows, context);
  RETURN_IF_ERROR(finder.SortColumns());
  for (size_t j = first; j < rows.dimensions(); ++j) {
    for (size_t of = 0; of < rows.dimensions(); ++of) {
      if (of != j && finder.IsCurve(j, of)) return j;
    }
  }
  return std::nullopt;
}

absl::StatusOr<ExactRelations> FindExactRelations(const Points& rows,
                                                  const Variables& variables,
                                                  const Context& context) {
  ExactRelations relations;
  if (rows.size() < kMinRows) return relations;
  Finder finder(rows, context);
  RETURN_IF_ERROR(finder.SortColumns());

  std::vector<size_t> given = variables.Given();
  ASSIGN_OR_RETURN(relations.redundant, finder.TakeLinear(given));
  // The columns of one variable that say something new.
  const auto telling = [&](size_t begin,
                           size_t end) -> absl::StatusOr<std::vector<size_t>> {
    std::vector<size_t> columns = given;
    for (size_t j = begin; j < end && !context.stopped(); ++j) {
      const bool fixed = std::ranges::any_of(
          given, [&](size_t z) { return finder.IsCurve(j, z); });
      (fixed ? relations.redundant : columns).push_back(j);
    }
    ASSIGN_OR_RETURN(const std::vector<size_t> linear,
                     finder.TakeLinear(columns));
    relations.redundant.insert(relations.redundant.end(), linear.begin(),
                               linear.end());
    std::erase_if(columns, [&](size_t j) { return j < begin; });
    return columns;
  };
  ASSIGN_OR_RETURN(const std::vector<size_t> x,
                   telling(variables.given, variables.first_y()));
  ASSIGN_OR_RETURN(const std::vector<size_t> y,
                   telling(variables.first_y(), variables.all()));

  for (const size_t a : x) {
    RETURN_IF_ERROR(context.status());
    for (const size_t b : y) {
      if (finder.IsCurve(a, b)) relations.shared = a;
      if (finder.IsCurve(b, a)) relations.shared = b;
    }
  }
  std::vector<size_t> all = given;
  all.insert(all.end(), x.begin(), x.end());
  all.insert(all.end(), y.begin(), y.end());
  ASSIGN_OR_RETURN(const std::vector<size_t> shared, finder.TakeLinear(all));
  if (!shared.empty()) relations.shared = shared[0];
  return relations;
}

}  // namespace graphinfo
