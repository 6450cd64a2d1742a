#include "core/information/supports.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/checks.h"
#include "core/base/columns.h"
#include "core/information/unround.h"

namespace graphinfo {
namespace {

constexpr size_t kMaxLinearColumns = 200;
// Fewer rows than this prove nothing.
constexpr size_t kMinEqual = 10;
constexpr size_t kMany = 25;

// How often each sample takes each level of one column.
class Histograms {
 public:
  Histograms(const PooledSample& sample, std::span<const uint32_t> labels,
             size_t column)
      : levels_(sample.columns()[column]),
        sizes_(sample.class_sizes()),
        counts_(levels_.size()) {
    for (size_t v = 0; v < sample.size(); ++v)
      ++counts_[levels_.of_row[sample.row(v)]][labels[v]];
  }

  // Each of these completes "column 2 ...", or is empty.
  std::string LoneValue(bool in_part) const {
    const std::optional<size_t> atom = FindAtom(levels_, levels_.of_row.size());
    for (size_t level = 0; level < counts_.size(); ++level) {
      const auto [in_x, in_y] = counts_[level];
      if (std::min(in_x, in_y) > 0 || in_x + in_y < kMinEqual) continue;
      const bool between =
          level > 0 && level + 1 < counts_.size() &&
          std::min(counts_[level - 1][1], counts_[level + 1][1]) >= kMany;
      if (in_x == sizes_[0] || in_y == sizes_[1] ||
          (in_part && IsMany(in_x) && (between || level == atom))) {
        return absl::StrCat(
            " is exactly ", levels_.values[level], " in ", in_x + in_y,
            " rows of ",
            in_x > 0 ? "x and in none of y" : "y and in none of x");
      }
    }
    return "";
  }

  // A tail thins out; at an edge the last rows are as close as the rest.
  std::string BeyondEdge(bool upper) const {
    if (sizes_[1] < 4 * kMany) return "";
    const double edge = Ranked(upper, 1);
    const double span = std::abs(edge - Ranked(upper, kMany));
    if (span > 0.3 * std::abs(Ranked(upper, sizes_[1] / 4) -
                              Ranked(upper, 3 * sizes_[1] / 4)))
      return "";
    size_t beyond = 0;
    for (size_t level = 0; level < counts_.size(); ++level) {
      if ((levels_.values[level] - edge) * (upper ? 1 : -1) > 3 * span)
        beyond += counts_[level][0];
    }
    if (!IsMany(beyond)) return "";
    return absl::StrCat(" stops short at ", edge, " in y, and is well ",
                        upper ? "above" : "below", " that in ", beyond,
                        " rows of x");
  }

 private:
  // Whether y would have many rows there too, at the rate of x.
  bool IsMany(size_t in_x) const {
    return in_x >= kMinEqual && in_x * sizes_[1] >= kMany * sizes_[0];
  }

  // The value of y at a rank from one end.
  double Ranked(bool from_top, size_t rank) const {
    size_t seen = 0;
    for (size_t step = 0;; ++step) {
      const size_t level = from_top ? counts_.size() - 1 - step : step;
      seen += counts_[level][1];
      if (seen >= rank) return levels_.values[level];
    }
  }

  const Levels& levels_;
  std::span<const size_t> sizes_;
  std::vector<std::array<uint32_t, 2>> counts_;
};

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
                                         const PooledSample& sample,
                                         bool in_part, const Context& context) {
  const std::span<const Levels> levels = sample.columns();
  const std::vector<uint32_t> labels = sample.DrawLabels();
  std::vector<std::string> mismatches(levels.size());
  RETURN_IF_ERROR(context.ParallelFor(levels.size(), 1, [&](size_t j, size_t) {
    const Histograms histograms(sample, labels, j);
    mismatches[j] = histograms.LoneValue(in_part);
    for (const bool upper : {false, true}) {
      if (in_part && mismatches[j].empty())
        mismatches[j] = histograms.BeyondEdge(upper);
    }
  }));
  Supports supports;
  for (size_t j = 0; j < levels.size(); ++j) {
    if (!mismatches[j].empty())
      return Supports{ColumnName(x, j) + mismatches[j], {}};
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
