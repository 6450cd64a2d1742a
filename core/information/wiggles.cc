#include "core/information/wiggles.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "core/base/order.h"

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

}  // namespace

absl::Status NarrowToWiggles(Matrix<double>& scores, size_t k,
                             const Context& context) {
  // About so many rows share the strip of a square.
  const auto width = static_cast<size_t>(std::sqrt(k * scores.rows()));
  if (width < 16 || 2 * width > scores.rows()) return absl::OkStatus();
  for (const size_t column : {0, 1}) {
    ASSIGN_OR_RETURN(const Course course, Course::Of(scores, column, context));
    const std::optional<size_t> reach = course.Reach(width);
    if (!reach) continue;
    const double ratio = static_cast<double>(std::max(*reach, 2 * k)) /
                         static_cast<double>(width);
    for (size_t i = 0; ratio < 1 && i < scores.rows(); ++i)
      scores(i, column) *= ratio * ratio;
    break;
  }
  return absl::OkStatus();
}

}  // namespace graphinfo
