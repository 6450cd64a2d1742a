#include "core/information/wiggles.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/order.h"
#include "core/information/gaussianize.h"
#include "core/information/ksg.h"
#include "core/information/local_trend.h"

namespace graphinfo {
namespace {

double MeanStep(std::span<const double> values, size_t lag) {
  double sum = 0;
  for (size_t i = lag; i < values.size(); ++i)
    sum += std::abs(values[i] - values[i - lag]);
  return sum / static_cast<double>(values.size() - lag);
}

// One column, in the order of the other.
class Course {
 public:
  static absl::StatusOr<Course> Of(const Points& scores, size_t column,
                                   const Context& context) {
    Course course;
    std::vector<double>& values = course.values_;
    for (size_t i = 0; i < scores.size(); ++i)
      values.push_back(scores(i, column));
    course.by_chance_ = MeanStep(values, 1);
    const auto other = [&](size_t i) { return scores(i, 1 - column); };
    ASSIGN_OR_RETURN(const Buffer<uint32_t> order,
                     AscendingOrder(scores.size(), other, context));
    for (size_t i = 0; i < scores.size(); ++i)
      values[i] = scores(order[i], column);
    return course;
  }

  // Chatterjee's correlation, of rows so many places apart.
  double Likeness(size_t lag) const {
    return 1 - MeanStep(values_, lag) / by_chance_;
  }

  // The lag at which the likeness starts to fade, if it is mostly gone within
  // `width` rows.
  std::optional<size_t> Reach(size_t width) const {
    constexpr size_t kLags = 8;
    const double near = Likeness(1);
    if (!(near > 5 / std::sqrt(values_.size()))) return std::nullopt;
    double far = 0;
    for (size_t step = 1; step <= kLags; ++step)
      far += Likeness(width * step / kLags) / kLags;
    if (far > near / 2) return std::nullopt;
    size_t lag = 2;
    while (lag < width && Likeness(lag) > 0.8 * near) lag += lag / 2;
    return lag;
  }

 private:
  std::vector<double> values_;
  double by_chance_ = 0;
};

// The scores, with the other column replaced by what it predicts of `column`.
// That takes the values: ranks space the rows evenly, which on a steep swing
// moves them by more than the noise.
absl::StatusOr<Matrix<double>> Folded(const PairedSample& sample,
                                      const Matrix<double>& scores,
                                      size_t column, const Context& context) {
  const size_t n = scores.rows();
  const size_t other = 1 - column;
  ASSIGN_OR_RETURN(const Matrix<double> table, sample.Measurements(context));
  const auto place = [&](size_t i) { return table(i, other); };
  ASSIGN_OR_RETURN(const Buffer<uint32_t> order,
                   AscendingOrder(n, place, context));
  std::vector<double> places(n);
  std::vector<double> values(n);
  RETURN_IF_ERROR(context.ParallelEach(n, 2, [&](size_t i) {
    places[i] = place(order[i]);
    values[i] = table(order[i], column);
  }));
  ASSIGN_OR_RETURN(Matrix<double> trend, LocalTrend(places, values, context));
  ASSIGN_OR_RETURN(trend, NormalScores(trend, context));
  Matrix<double> folded = scores.Copy();
  RETURN_IF_ERROR(context.ParallelEach(n, 2, [&](size_t i) {
    // The nudge breaks ties in distance.
    const double nudge = std::fmod(order[i] * std::numbers::phi, 1.0);
    folded(order[i], other) =
        trend(i, 0) + nudge * sample.Scale().resolution / 2;
  }));
  return folded;
}

}  // namespace

absl::Status NarrowToWiggles(const PairedSample& sample, Matrix<double>& scores,
                             size_t k, const Context& context) {
  // About so many rows share the strip of a square.
  const auto width = static_cast<size_t>(std::sqrt(k * scores.rows()));
  if (width < 16 || 2 * width > scores.rows()) return absl::OkStatus();
  for (const size_t column : {0, 1}) {
    ASSIGN_OR_RETURN(const Course course, Course::Of(scores, column, context));
    const std::optional<size_t> reach = course.Reach(width);
    if (!reach) continue;
    ASSIGN_OR_RETURN(Matrix<double> folded,
                     Folded(sample, scores, column, context));
    const double ratio = static_cast<double>(std::max(*reach, 2 * k)) /
                         static_cast<double>(width);
    for (size_t i = 0; ratio < 1 && i < scores.rows(); ++i)
      scores(i, column) *= ratio * ratio;
    KsgOptions ksg = sample.Scale();
    ksg.k = k;
    ASSIGN_OR_RETURN(const double narrowed,
                     Ksg(scores, sample.variables(), ksg, context));
    ASSIGN_OR_RETURN(const double along_trend,
                     Ksg(folded, sample.variables(), ksg, context));
    if (along_trend > narrowed) scores = std::move(folded);
    break;
  }
  return absl::OkStatus();
}

}  // namespace graphinfo
