#include "core/gcn/profiles.h"

#include <algorithm>
#include <cmath>

namespace graphinfo {
namespace {

// step(i) gives a value and where it ends.
template <typename Steps>
void BinSteps(size_t count, Steps step, std::span<float> means) {
  const auto bins = static_cast<double>(means.size());
  double at = 0;
  for (size_t bin = 0, i = 0; bin < means.size(); ++bin) {
    const double edge = static_cast<double>(bin + 1) / bins;
    double sum = 0;
    for (; i + 1 < count && step(i).second < edge; at = step(i++).second)
      sum += step(i).first * (step(i).second - at);
    means[bin] = static_cast<float>(bins * (sum + step(i).first * (edge - at)));
    at = edge;
  }
}

}  // namespace

Profile::Profile(std::span<const double> values,
                 std::span<const double> weights) {
  for (size_t i = 0; i < values.size(); ++i)
    steps_.push_back({values[i], weights[i]});
  std::ranges::stable_sort(steps_, {}, &Step::value);
  for (double end = 0; Step& step : steps_) step.end = end += step.end;
}

double Profile::Distance(const Profile& other) const {
  double sum = 0;
  double at = 0;
  for (size_t i = 0, j = 0; i < steps_.size() && j < other.steps_.size();) {
    const double end = std::min(steps_[i].end, other.steps_[j].end);
    sum += (end - at) * std::abs(steps_[i].value - other.steps_[j].value);
    ++(steps_[i].end == end ? i : j);
    at = end;
  }
  return sum > 1e-14 ? sum : 0;
}

void Profile::Bin(std::span<float> means) const {
  BinSteps(
      steps_.size(),
      [&](size_t i) { return std::pair(steps_[i].value, steps_[i].end); },
      means);
}

void BinSorted(std::span<const float> values, std::span<float> means) {
  const double width = 1 / static_cast<double>(values.size());
  BinSteps(
      values.size(),
      [&](size_t i) {
        return std::pair<double, double>(values[i],
                                         static_cast<int>(i + 1) * width);
      },
      means);
}

double BinnedDistance(std::span<const float> a, std::span<const float> b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum / static_cast<double>(a.size());
}

}  // namespace graphinfo
