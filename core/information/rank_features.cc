#include "core/information/rank_features.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/base/checks.h"
#include "core/base/columns.h"
#include "core/information/replicates.h"
#include "core/information/unround.h"

namespace graphinfo {
namespace {

// The rows that are not copies or replicates.
absl::StatusOr<std::vector<uint32_t>> OriginalRows(
    const Points& x, const Target& y, const Points& given,
    const DependenceOptions& options, Context& context) {
  std::vector<uint32_t> rows(x.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (!options.drop_copies || options.IsSeries() ||
      options.estimator == DependenceEstimator::kKsg)
    return rows;
  ASSIGN_OR_RETURN(const Matrix<double> table,
                   Beside({x, given, y.values}, context));
  ASSIGN_OR_RETURN(Ties ties, FindTies(table, context));
  std::span<const uint32_t> classes;
  if (y.is_class) classes = ties.columns.back().of_row;
  RETURN_IF_ERROR(DropReplicates(ties, classes, options.seed, context));
  if (ties.groups() == x.size()) return rows;
  ASSIGN_OR_RETURN(const Thinning thinning, FindThinning(ties, context));
  ASSIGN_OR_RETURN(rows, RandomRows(ties, thinning, options.seed, context));
  WarnOfCopies(rows.size(), ties.order.size(), context);
  // The order given shows a time series.
  std::ranges::sort(rows);
  return rows;
}

// The first few of each kind, and how many more there were.
void PassOn(std::span<const std::vector<Warning>> of_columns,
            Context& context) {
  constexpr size_t kShown = 5;
  std::map<std::string, std::set<std::string_view>> seen;
  for (const std::vector<Warning>& warnings : of_columns) {
    for (const auto& [code, message] : warnings) {
      if (seen[code].insert(message).second && seen[code].size() <= kShown)
        context.Warn(code, message);
    }
  }
  for (const auto& [code, messages] : seen) {
    if (messages.size() > kShown)
      context.Warn(
          code, absl::StrCat(messages.size() - kShown,
                             " more columns have the warning \"", code, "\""));
  }
}

}  // namespace

absl::StatusOr<FeatureRanking> RankFeatures(const Points& x, const Target& y,
                                            const Points& given,
                                            const DependenceOptions& options,
                                            Context& context) {
  RETURN_IF_ERROR(CheckDependence(x, y, given, options, context));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> rows,
                   OriginalRows(x, y, given, options, context));
  const Matrix<double> values = Gather(y.values, rows);
  const Target target{Points(values, y.is_class ? "labels" : "y"), y.is_class};
  const Matrix<double> known = Gather(given, rows);
  DependenceOptions each = options;
  each.drop_copies = false;

  const size_t d = x.dimensions();
  FeatureRanking result{std::vector<DependenceEstimate>(d),
                        std::vector<int32_t>(d)};
  std::vector<std::vector<Warning>> warnings(d);
  RETURN_IF_ERROR(context.ParallelTry(d, [&](size_t j) {
    std::vector<double> column(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) column[i] = x(rows[i], j);
    const std::string name = absl::StrCat(x.name(), ": ", ColumnName(x, j));
    Context own(&context);
    ASSIGN_OR_RETURN(
        result.estimates[j],
        MutualInformation(Points(column.data(), rows.size(), 1, name), target,
                          Points(known, "given"), each, own));
    warnings[j] = own.warnings();
    return absl::OkStatus();
  }));
  PassOn(warnings, context);
  std::iota(result.ranking.begin(), result.ranking.end(), 0);
  std::ranges::stable_sort(result.ranking, std::greater(), [&](int32_t j) {
    return std::pair(result.estimates[j].value, result.estimates[j].raw_value);
  });
  return result;
}

}  // namespace graphinfo
