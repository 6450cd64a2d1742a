#include "core/information/count_divergence.h"

#include <vector>

#include "core/base/power_mean.h"
#include "core/base/special.h"

namespace graphinfo {
namespace {

size_t CellOf(const Points& x, size_t row) {
  return static_cast<size_t>(x(row, 0));
}

std::vector<double> Counts(const Points& x, size_t cells) {
  std::vector<double> counts(cells);
  for (size_t i = 0; i < x.size(); ++i) ++counts[CellOf(x, i)];
  return counts;
}

}  // namespace

absl::StatusOr<double> CountDivergence(const Points& x, const Points& y,
                                       size_t cells, double alpha,
                                       const Context& context) {
  if (x.size() == 0) return Invalid(x.name(), ": has no rows");
  const double s = 1 - alpha;
  const auto log_ratio = [s](double in_x, double in_y) {
    return LogGammaSlope(in_y + 1, -s) - LogGammaSlope(in_x, s);
  };
  const std::vector<double> of_x = Counts(x, cells);
  std::vector<double> terms = Counts(y, cells);
  for (size_t c = 0; c < cells; ++c)
    terms[c] = of_x[c] > 0 ? log_ratio(of_x[c], terms[c]) : 0;
  ASSIGN_OR_RETURN(
      const double mean,
      LogPowerMean(
          x.size(), s, [&](size_t i) { return terms[CellOf(x, i)]; }, context));
  return log_ratio(static_cast<double>(x.size()),
                   static_cast<double>(y.size())) -
         mean;
}

bool CoversCells(const Points& x, const Points& y, size_t cells,
                 const Context& context) {
  const std::vector<double> of_y = Counts(y, cells);
  return 100 * context.Sum(x.size(), [&](size_t i) {
    return of_y[CellOf(x, i)] < 3;
  }) <= static_cast<double>(x.size());
}

}  // namespace graphinfo
