#include "core/models/distribution.h"

#include <algorithm>
#include <bit>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/checks.h"
#include "core/base/special.h"
#include "core/linalg/dense.h"
#include "core/linalg/products.h"

namespace graphinfo {
namespace {

constexpr size_t kMaxCorrelatedColumns = 2000;
constexpr size_t kMaxParts = 10'000;

absl::Status Spread(const char* field, std::vector<double>& values,
                    size_t count, const char* each, bool positive) {
  for (const double value : values) {
    if (!(std::abs(value) < 1e100) || (positive && value <= 0))
      return Invalid(field, ": has ", value, "; each must be ",
                     positive ? "above 0 and " : "", "below 1e100 in size");
  }
  if (values.size() == 1) values.assign(count, double{values[0]});
  if (values.size() == count) return absl::OkStatus();
  return Invalid(field, ": has ", values.size(),
                 " values; give one, or one for each of the ", count, " ",
                 each);
}

double Total(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// The quantiles of the coordinates of Sobol points, each moved to the middle of
// its cell. `points` is a power of 2. Coordinates past the table are random.
class EvenSource {
 public:
  EvenSource(size_t dimensions, size_t points)
      : point_(std::min<size_t>(dimensions, 1000)),
        sobol_(point_.size()),
        offset_(0.5 / static_cast<double>(points)) {}

  void NextPoint() {
    for (double& value : point_)
      value = 0x1p-64 * static_cast<double>(sobol_());
    used_ = 0;
  }
  double Uniform() {
    return used_ < point_.size() ? point_[used_++] + offset_ : rest_.Uniform();
  }
  void Normals(std::span<double> values) {
    for (double& value : values) value = NormalQuantile(Uniform());
  }
  double LogGamma(double shape) {
    return std::log(ChiSquareQuantile(2 * shape, Uniform()) / 2 + 1e-300);
  }

 private:
  std::vector<double> point_;  // The sequence leaves out its first, the origin.
  boost::random::sobol sobol_;
  double offset_;
  size_t used_ = 0;
  RandomStream rest_{0, "even"};
};

}  // namespace

size_t Distribution::DimensionsOf(const DistributionOptions& options) {
  if (options.dimensions) return std::max(*options.dimensions, 0);
  return std::max(
      {options.location.size(), options.scale.size(),
       options.concentration.size(),
       static_cast<size_t>(std::sqrt(options.covariance.size())),
       size_t{options.family == Family::kDirichlet || options.correlation != 0
                  ? 2U
                  : 1U}});
}

absl::StatusOr<Distribution> Distribution::Make(DistributionOptions options) {
  Distribution law;
  const size_t d = law.dimensions_ = DimensionsOf(options);
  RETURN_IF_ERROR(CheckBetween("dimensions", options.dimensions.value_or(d),
                               options.family == Family::kDirichlet ? 2 : 1,
                               kMaxColumns));
  RETURN_IF_ERROR(Spread("location", options.location, d, "columns", false));
  RETURN_IF_ERROR(Spread("scale", options.scale, d, "columns", true));
  RETURN_IF_ERROR(
      Spread("concentration", options.concentration, d, "columns", true));
  RETURN_IF_ERROR(CheckFinite("degrees", options.degrees, 0.1));
  law.options_ = std::move(options);
  RETURN_IF_ERROR(law.SetParts());
  RETURN_IF_ERROR(law.SetRoot());
  return law;
}

absl::Status Distribution::SetParts() {
  std::vector<double>& shares = options_.shares;
  std::vector<double>& shifts = options_.shifts;
  size_t parts = std::max(shares.size(), options_.part_scales.size());
  if (parts == 1) parts = shifts.size();
  RETURN_IF_ERROR(CheckBetween("mixture: the number of parts",
                               static_cast<int64_t>(parts), 1, kMaxParts));
  RETURN_IF_ERROR(Spread("mixture.shares", shares, parts, "parts", true));
  RETURN_IF_ERROR(
      Spread("mixture.scales", options_.part_scales, parts, "parts", true));
  const double total = Total(shares);
  for (double& share : shares) share /= total;
  return Spread("mixture.shifts", shifts,
                shifts.size() == parts * dimensions_ ? shifts.size() : parts,
                "parts, or a row for each", false);
}

absl::Status Distribution::SetRoot() {
  const size_t d = dimensions_;
  std::vector<double>& covariance = options_.covariance;
  if (covariance.empty() && options_.correlation == 0) return absl::OkStatus();
  const char* field = covariance.empty() ? "correlation" : "covariance";
  if (options_.family != Family::kGaussian &&
      options_.family != Family::kStudentT)
    return Invalid(field,
                   ": only the gaussian and student_t families have one");
  if (d > kMaxCorrelatedColumns)
    return TooLarge(field, ": is limited to ", kMaxCorrelatedColumns,
                    " columns");
  if (covariance.empty()) {
    covariance.assign(d * d, options_.correlation);
    for (size_t j = 0; j < d; ++j) covariance[j * d + j] = 1;
  } else if (options_.correlation != 0) {
    return Invalid("correlation: give it or covariance, not both");
  } else if (covariance.size() != d * d) {
    return Invalid("covariance: has ", covariance.size(), " values, but ", d,
                   " columns need ", d * d);
  }
  std::optional<Matrix<double>> root = CholeskyRoot({covariance.data(), d, d});
  if (!root)
    return Invalid(field,
                   ": does not give a symmetric, positive definite matrix in ",
                   d, " columns");
  root_ = *std::move(root);
  return absl::OkStatus();
}

template <typename Source>
double Distribution::DrawIndependent(Source& random, Matrix<double>& draws,
                                     size_t column) const {
  thread_local std::vector<double> values;
  values.resize(dimensions_);
  double divisor = 1;
  if (options_.family == Family::kUniform) {
    for (double& value : values) value = random.Uniform();
  } else if (options_.family == Family::kDirichlet) {
    for (size_t j = 0; j < dimensions_; ++j)
      values[j] = random.LogGamma(options_.concentration[j]);
    const double top = std::ranges::max(values);
    for (double& value : values) value = std::exp(value - top);
    divisor = Total(values);
  } else {
    random.Normals(values);
  }
  if (options_.family == Family::kStudentT)
    divisor = std::exp(random.LogGamma(options_.degrees / 2) / 2) *
              std::sqrt(2 / options_.degrees);
  for (size_t j = 0; j < dimensions_; ++j) draws(j, column) = values[j];
  return divisor;
}

void Distribution::Shape(const Matrix<double>& draws,
                         std::span<const double> divisors,
                         std::span<const int32_t> parts, double* rows) const {
  const size_t count = parts.size();
  const size_t shifted = options_.shifts.size() / this->parts();
  std::vector<double> factors(count);
  for (size_t i = 0; i < count; ++i)
    factors[i] = options_.part_scales[parts[i]] / divisors[i];
  std::vector<double> coupled(draws.columns());
  for (size_t j = 0; j < dimensions_; ++j) {
    const double* own = draws.row(j);
    if (root_.rows() > 0) {
      Multiply<double>({root_.row(j), 1, j + 1},
                       Factor<double>(draws).Rows(0, j + 1), coupled.data());
      own = coupled.data();
    }
    const double location = options_.location[j];
    const double scale = options_.scale[j];
    for (size_t i = 0; i < count; ++i)
      rows[i * dimensions_ + j] = location + scale * factors[i] * own[i];
    for (size_t i = 0; j < shifted && i < count; ++i)
      rows[i * dimensions_ + j] += options_.shifts[parts[i] * shifted + j];
  }
}

absl::StatusOr<Distribution::Sample> Distribution::Draw(
    int rows, uint64_t seed, std::string_view stream,
    const Context& context) const {
  RETURN_IF_ERROR(CheckBetween("n", rows, 1, kMaxRows));
  const size_t d = dimensions_;
  std::vector<double> running(parts());
  std::partial_sum(options_.shares.begin(), options_.shares.end(),
                   running.begin());
  Sample sample{Matrix<double>(rows, d), std::vector<int32_t>(rows)};
  // A tile is drawn whole, so that no row depends on how many follow.
  const size_t tile = d <= 32 ? 128 : 16;
  const size_t tiles = Context::RowGrain(tile * d * (4 + root_.rows() / 16));
  RETURN_IF_ERROR(
      context.ParallelFor(rows, tiles * tile, [&](size_t begin, size_t end) {
        QuickStream random({seed, stream, begin});
        Matrix<double> draws(d, tile);
        std::vector<double> divisors(tile, 1);
        for (; begin < end; begin += tile) {
          if (options_.family == Family::kGaussian) {
            random.Normals(draws.values());
          } else {
            for (size_t i = 0; i < tile; ++i)
              divisors[i] = DrawIndependent(random, draws, i);
          }
          const std::span own(&sample.parts[begin],
                              std::min(tile, end - begin));
          for (size_t i = 0; parts() > 1 && i < own.size(); ++i)
            own[i] = static_cast<int32_t>(std::lower_bound(running.begin(),
                                                           running.end() - 1,
                                                           random.Uniform()) -
                                          running.begin());
          Shape(draws, divisors, own, sample.points.row(begin));
        }
      }));
  return sample;
}

Distribution::Sample Distribution::Even(size_t count,
                                        std::vector<double>& weights) const {
  const size_t each = std::bit_floor(std::max<size_t>(count / parts(), 1));
  Sample sample{Matrix<double>(each * parts(), dimensions_), {}};
  Matrix<double> draws(dimensions_, each * parts());
  std::vector<double> divisors;
  EvenSource source(dimensions_ + 1, each);
  for (size_t i = 0; i < each; ++i, source.NextPoint()) {
    const size_t first = i * parts();
    divisors.resize(first + parts(), DrawIndependent(source, draws, first));
    for (size_t j = 0; j < dimensions_; ++j)
      std::fill_n(draws.row(j) + first + 1, parts() - 1, draws(j, first));
    for (size_t part = 0; part < parts(); ++part) {
      sample.parts.push_back(static_cast<int32_t>(part));
      weights.push_back(options_.shares[part] / static_cast<double>(each));
    }
  }
  Shape(draws, divisors, sample.parts, sample.points.row(0));
  return sample;
}

std::optional<Distribution::Sample> Distribution::Grid(size_t side) const {
  if (options_.family != Family::kUniform || parts() > 1) return std::nullopt;
  const auto count =
      static_cast<size_t>(std::lround(std::pow(side, dimensions_)));
  Sample sample{Matrix<double>(count, dimensions_),
                std::vector<int32_t>(count)};
  Matrix<double> middles(dimensions_, count);
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = dimensions_, rest = i; j-- > 0; rest /= side)
      middles(j, i) =
          (static_cast<double>(rest % side) + 0.5) / static_cast<double>(side);
  }
  Shape(middles, std::vector<double>(count, 1), sample.parts,
        sample.points.row(0));
  return sample;
}

// Of the columns [begin, end) of the standard law; for kDirichlet, not all.
double Distribution::StandardEntropy(size_t begin, size_t end) const {
  if (options_.family == Family::kUniform) return 0;
  const auto d = static_cast<double>(end - begin);
  if (options_.family == Family::kDirichlet) {
    const double all = Total(options_.concentration);
    std::vector<double> alphas(options_.concentration.data() + begin,
                               options_.concentration.data() + end);
    alphas.push_back(all - Total(alphas));
    double entropy = (all - d - 1) * Digamma(all) - LogGamma(all);
    for (const double alpha : alphas)
      entropy += LogGamma(alpha) - (alpha - 1) * Digamma(alpha);
    return entropy;
  }
  double log_volume = 0;
  if (root_.rows() > 0) {
    const Points factor = Points(root_).Rows(begin, end);
    const Matrix<double> root = *CholeskyRoot(Gram(factor));
    for (size_t j = 0; j < root.rows(); ++j) log_volume += std::log(root(j, j));
  }
  if (options_.family == Family::kGaussian)
    return log_volume + d * kNormalEntropy;
  const double v = options_.degrees;
  return log_volume + d / 2 * std::log(v * std::numbers::pi) + LogGamma(v / 2) -
         LogGamma((v + d) / 2) +
         (v + d) / 2 * (Digamma((v + d) / 2) - Digamma(v / 2));
}

void Distribution::AddTruthsOfTwoGaussians(Truths& truths) const {
  const size_t shifted = options_.shifts.size() / 2;
  // The gap between the means, in the coordinates where part 1 is standard.
  std::vector<double> gap(dimensions_);
  for (size_t j = 0; j < dimensions_; ++j) {
    if (j < shifted)
      gap[j] = (options_.shifts[j] - options_.shifts[shifted + j]) /
               (options_.scale[j] * options_.part_scales[1]);
    if (root_.rows() > 0)
      gap[j] = (gap[j] - std::inner_product(gap.data(), gap.data() + j,
                                            root_.row(j), 0.0)) /
               root_(j, j);
  }
  const double distance =
      std::sqrt(std::inner_product(gap.begin(), gap.end(), gap.begin(), 0.0));
  const double ratio = options_.part_scales[0] / options_.part_scales[1];
  truths.kl_divergence =
      distance * distance / 2 + static_cast<double>(dimensions_) *
                                    ((ratio * ratio - 1) / 2 - std::log(ratio));
  if (ratio != 1) return;
  const double p = options_.shares[0];
  const double tilt = std::log(p / (1 - p)) / distance;
  truths.bayes_error = distance == 0
                           ? std::min(p, 1 - p)
                           : p * NormalCdf(-distance / 2 - tilt) +
                                 (1 - p) * NormalCdf(-distance / 2 + tilt);
}

Truths Distribution::Known() const {
  Truths truths;
  if (parts() == 2 && options_.family == Family::kGaussian)
    AddTruthsOfTwoGaussians(truths);
  if (parts() > 1) return truths;
  const bool closed = options_.family == Family::kDirichlet;
  const size_t d = dimensions_ - (closed ? 1 : 0);
  const double standard = StandardEntropy(0, d);
  truths.entropy = standard;
  for (size_t j = 0; j < d; ++j)
    *truths.entropy += std::log(options_.scale[j] * options_.part_scales[0]);
  if (d > 1 && !closed)
    truths.mutual_information =
        StandardEntropy(0, d / 2) + StandardEntropy(d / 2, d) - standard;
  return truths;
}

}  // namespace graphinfo
