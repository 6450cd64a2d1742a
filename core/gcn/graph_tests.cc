#include "core/gcn/graph_tests.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/gcn/discriminant.h"
#include "core/gcn/profiles.h"

namespace graphinfo {
namespace {

// Gaps between profiles, which are near 1, that rounding alone can make.
constexpr double kRounding = 1e-6;
// Folds share their training graphs, which at chance doubles the variance.
constexpr double kSharedTraining = 2;
constexpr size_t kFolds = 10;

std::span<const float> Row(const Matrix<float>& profiles, size_t g) {
  return {profiles.row(g), profiles.columns()};
}

// credit(kind, graph) is from 0 to 1.
template <typename Credit>
Accuracy Score(const Kinds& profiles, double inflation, Credit credit) {
  Accuracy accuracy;
  double variance = 0;
  for (const size_t kind : {0, 1}) {
    const auto count = static_cast<double>(profiles[kind].rows());
    double sum = 0;
    for (size_t g = 0; g < profiles[kind].rows(); ++g) sum += credit(kind, g);
    accuracy.value += sum / count / 2;
    variance += inflation / count / 4;
  }
  accuracy.trials = 1 / variance;
  return accuracy;
}

double Nearer(std::span<const float> profile, std::span<const float> own,
              std::span<const float> other) {
  const double lead =
      BinnedDistance(profile, other) - BinnedDistance(profile, own);
  return lead > kRounding ? 1 : lead < -kRounding ? 0 : 0.5;
}

// The levels of the profile between knots, which crowd at the ends, where added
// noise hides least; and a histogram of its values, on quadratic splines. The
// first shows where the degrees lie, and the second how they scatter there.
Matrix<double> Describe(const Matrix<float>& profiles, double low,
                        double high) {
  constexpr size_t kCells = 14;
  const size_t last = profiles.columns() - 1;
  std::vector<size_t> knots;
  for (const double at : {0.0, 0.01, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7,
                          0.8, 0.9, 0.96, 0.99, 1.0}) {
    const size_t bin = std::lround(at * static_cast<double>(last));
    if (knots.empty() || bin > knots.back()) knots.push_back(bin);
  }
  auto features =
      Matrix<double>::Zeros(profiles.rows(), kCells + 1 + knots.size());
  const double step = 10 * kRounding * std::max(std::abs(low), std::abs(high));
  if (high - low <= step) return features;
  const double stretch = kCells / (high - low) * (1 - 1e-9);
  for (size_t g = 0; g < profiles.rows(); ++g) {
    double* out = features.row(g);
    for (const float value : Row(profiles, g)) {
      const double at = std::max(0.0, (value - low) * stretch);
      const auto cell = std::min<size_t>(static_cast<int>(at), kCells - 1);
      const double t = at - static_cast<int>(cell);
      out[cell] += (1 - t) * (1 - t);
      out[cell + 1] += 1 + 2 * t * (1 - t);
      out[cell + 2] += t * t;
    }
    for (size_t k = 0; k + 1 < knots.size(); ++k) {
      const auto part =
          Row(profiles, g).subspan(knots[k], knots[k + 1] - knots[k] + 1);
      out[kCells + 2 + k] = std::reduce(part.begin(), part.end(), 0.0) /
                            static_cast<double>(part.size());
    }
  }
  return features;
}

}  // namespace

std::array<double, 2> Accuracy::Interval(double z) const {
  const double pull = z * z / trials;
  const double centre = (value + pull / 2) / (1 + pull);
  const double margin =
      std::sqrt(pull * (value * (1 - value) + pull / 4)) / (1 + pull);
  return {std::clamp(centre - margin, 0.0, value),
          std::clamp(centre + margin, value, 1.0)};
}

std::vector<float> MeanProfile(const Matrix<float>& profiles) {
  std::vector<double> sums(profiles.columns());
  for (size_t g = 0; g < profiles.rows(); ++g) {
    for (size_t bin = 0; bin < sums.size(); ++bin)
      sums[bin] += profiles(g, bin);
  }
  for (double& sum : sums) sum /= static_cast<double>(profiles.rows());
  return {sums.begin(), sums.end()};
}

Accuracy PlugInAccuracy(const Kinds& profiles,
                        const std::array<std::vector<float>, 2>& limits) {
  return Score(profiles, 1, [&](size_t kind, size_t g) {
    return Nearer(Row(profiles[kind], g), limits[kind], limits[1 - kind]);
  });
}

Accuracy NearestMeanAccuracy(const Kinds& profiles) {
  const std::array means = {MeanProfile(profiles[0]), MeanProfile(profiles[1])};
  // Leaving a graph out would push it toward an equal mean.
  if (BinnedDistance(means[0], means[1]) < kRounding)
    return PlugInAccuracy(profiles, means);
  return Score(profiles, kSharedTraining, [&](size_t kind, size_t g) {
    const std::span<const float> profile = Row(profiles[kind], g);
    const auto others = static_cast<float>(profiles[kind].rows() - 1);
    std::vector<float> own = means[kind];
    for (size_t bin = 0; bin < own.size(); ++bin)
      own[bin] += (own[bin] - profile[bin]) / others;
    return Nearer(profile, own, means[1 - kind]);
  });
}

absl::StatusOr<Accuracy> TrainedAccuracy(const Kinds& profiles,
                                         const Context& context) {
  float low = INFINITY;
  float high = -INFINITY;
  for (const Matrix<float>& own : profiles) {
    for (size_t g = 0; g < own.rows(); ++g) {
      low = std::min(low, Row(own, g).front());
      high = std::max(high, Row(own, g).back());
    }
  }
  const std::array features = {Describe(profiles[0], low, high),
                               Describe(profiles[1], low, high)};
  const size_t width = features[0].columns();
  std::vector<Discriminant> fits;
  for (size_t fold = 0; fold < kFolds; ++fold) {
    std::vector<const double*> rows;
    std::vector<int32_t> labels;
    for (const int32_t kind : {0, 1}) {
      for (size_t g = 0; g < features[kind].rows(); ++g) {
        if (g % kFolds == fold) continue;
        rows.push_back(features[kind].row(g));
        labels.push_back(kind);
      }
    }
    Matrix<double> x(rows.size(), width);
    for (size_t i = 0; i < rows.size(); ++i)
      std::copy_n(rows[i], width, x.row(i));
    ASSIGN_OR_RETURN(
        fits.emplace_back(),
        Discriminant::Fit(
            std::move(x), labels, 2,
            {.standardize = true, .balanced = true, .ridge = 0.03}, context));
  }
  return Score(profiles, kSharedTraining, [&](size_t kind, size_t g) {
    return std::cmp_equal(fits[g % kFolds].Predict(features[kind].row(g)), kind)
               ? 1
               : 0;
  });
}

}  // namespace graphinfo
