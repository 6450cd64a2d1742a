#include "core/models/gaussian_mixture.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "absl/container/inlined_vector.h"

namespace graphinfo {
namespace {

constexpr int kMaxRounds = 30;

double Total(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Gives each row to its nearest seed. Each seed is the best of a few rows
// drawn by squared distance from the seeds before it.
Matrix<double> SeedChances(const Points& x, size_t parts, RandomStream random) {
  const size_t n = x.size();
  std::vector<double> squares(n, std::numeric_limits<double>::infinity());
  std::vector<size_t> nearest(n);
  std::vector<double> running(n);
  for (size_t part = 0; part < parts; ++part) {
    std::partial_sum(squares.begin(), squares.end(), running.begin());
    std::vector<double> best;
    double least = std::numeric_limits<double>::infinity();
    for (int trial = 0; trial < (part == 0 ? 1 : 4); ++trial) {
      const size_t seed =
          part == 0 ? 0
                    : std::ranges::lower_bound(
                          running, random.Uniform() * running.back()) -
                          running.begin();
      std::vector<double> tried(n);
      double total = 0;
      for (size_t i = 0; i < n; ++i) {
        double square = 0;
        for (size_t j = 0; j < x.dimensions(); ++j)
          square += std::pow(x(i, j) - x(seed, j), 2);
        total += tried[i] = std::min(square, squares[i]);
      }
      if (total < least) {
        least = total;
        best = std::move(tried);
      }
    }
    for (size_t i = 0; i < n; ++i)
      nearest[i] = best[i] < squares[i] ? part : nearest[i];
    squares = std::move(best);
  }
  Matrix<double> chances(parts, n);
  std::ranges::fill(chances.values(), 0);
  for (size_t i = 0; i < n; ++i) chances(nearest[i], i) = 1;
  return chances;
}

}  // namespace

std::optional<GaussianMixture> GaussianMixture::Fit(const Points& x,
                                                    size_t parts, double ridge,
                                                    uint64_t seed,
                                                    const Context& context) {
  return Train(x, SeedChances(x, parts, RandomStream(seed, "mixture", parts)),
               parts == 1 ? 1 : kMaxRounds, ridge, context);
}

std::optional<GaussianMixture> GaussianMixture::FitShells(
    const Points& x, size_t parts, double ridge, const Context& context) {
  std::vector<double> radii(x.size(), 1);
  const std::optional<Ellipsoid> whole = Ellipsoid::Fit(x, radii, ridge);
  if (!whole) return std::nullopt;
  whole->SquaredRadii(x, radii.data());
  std::vector<size_t> outermost(x.size());
  std::iota(outermost.begin(), outermost.end(), 0);
  std::ranges::stable_sort(outermost, std::greater(),
                           [&](size_t i) { return radii[i]; });
  Matrix<double> chances(parts, x.size());
  std::ranges::fill(chances.values(), 0);
  // Outer shells have fewer rows.
  for (size_t rank = 0; rank < x.size(); ++rank)
    chances(static_cast<size_t>(std::sqrt(rank * parts * parts / x.size())),
            outermost[rank]) = 1;
  return Train(x, std::move(chances), kMaxRounds, ridge, context);
}

std::optional<GaussianMixture> GaussianMixture::Adapted(
    const Points& x, int rounds, double ridge, const Context& context) const {
  Matrix<double> chances;
  Assign(x, chances);
  return Train(x, std::move(chances), rounds, ridge, context);
}

std::optional<GaussianMixture> GaussianMixture::Train(const TiledPoints& x,
                                                      Matrix<double> chances,
                                                      int rounds, double ridge,
                                                      const Context& context) {
  const auto n = static_cast<double>(x.size());
  GaussianMixture mixture;
  mixture.dimensions_ = x.dimensions();
  double before = std::numeric_limits<double>::infinity();
  for (int round = 1;; ++round) {
    mixture.parts_.clear();
    double kept = 0;
    for (size_t part = 0; part < chances.rows(); ++part) {
      if (context.stopped()) return std::nullopt;
      const std::span<const double> weights(chances.row(part), x.size());
      std::optional<Ellipsoid> shape = Ellipsoid::Fit(x, weights, ridge);
      if (!shape ||
          shape->weight() < 2.0 * static_cast<double>(x.dimensions()) + 4)
        continue;
      kept += shape->weight();
      mixture.parts_.push_back({shape->weight(), *std::move(shape)});
    }
    if (mixture.parts_.empty()) return std::nullopt;
    for (Part& part : mixture.parts_) part.share /= kept;
    if (round == rounds) break;
    const double surprise = -Total(mixture.Assign(x, chances)) / n;
    if (std::abs(std::exchange(before, surprise) - surprise) < 1e-3) break;
  }
  return mixture;
}

double GaussianMixture::parameters() const {
  return static_cast<double>(parts() * (dimensions_ + 1) * (dimensions_ + 2)) /
             2 -
         1;
}

std::vector<double> GaussianMixture::Assign(const TiledPoints& x,
                                            Matrix<double>& chances) const {
  chances = Matrix<double>(parts(), x.size());
  const double base =
      static_cast<double>(dimensions_) * std::log(2 * std::numbers::pi) / -2;
  for (size_t p = 0; p < parts(); ++p) {
    const auto& [share, shape] = parts_[p];
    shape.SquaredRadii(x, chances.row(p), -0.5,
                       base + std::log(share) - shape.log_volume());
  }
  return Softmax(chances);
}

double GaussianMixture::Surprise(const Points& x) const {
  return -Total(LogDensities(x));
}

std::vector<double> GaussianMixture::LogDensities(const TiledPoints& x) const {
  Matrix<double> chances;
  return Assign(x, chances);
}

void GaussianMixture::Draw(RandomStream& random, double* row) const {
  size_t p = 0;
  for (double left = random.Uniform();
       p + 1 < parts() && left > parts_[p].share; ++p)
    left -= parts_[p].share;
  absl::InlinedVector<double, 32> standard(dimensions_);
  for (double& value : standard) value = random.Normal();
  parts_[p].shape.Place(standard.data(), row);
}

absl::StatusOr<Matrix<double>> GaussianMixture::DrawMatched(
    size_t rows, RandomStream random, const Context& context) const {
  const size_t d = dimensions_;
  Matrix<double> sample(rows, d);
  double share = 0;
  size_t first = 0;
  for (const Part& part : parts_) {
    share += part.share;
    const size_t count = std::lround(share * static_cast<double>(rows)) - first;
    Matrix<double> standard(count, d);
    const uint64_t seed = random.Bits();
    RETURN_IF_ERROR(context.ParallelFor(
        count, Context::RowGrain(4 * d), [&](size_t begin, size_t end) {
          RandomStream own(seed, "matched", begin);
          own.Normals({standard.row(begin), standard.row(end)});
        }));
    const auto drawn =
        count > 2 * d
            ? Ellipsoid::Fit(standard, std::vector<double>(count, 1), 0)
            : std::nullopt;
    RETURN_IF_ERROR(context.ParallelFor(
        count, Context::RowGrain(4 * d), [&](size_t begin, size_t end) {
          if (drawn)
            drawn->Standardize(Points(standard).Rows(begin, end),
                               standard.row(begin));
          for (size_t i = begin; i < end; ++i)
            part.shape.Place(standard.row(i), sample.row(first + i));
        }));
    first += count;
  }
  return sample;
}

}  // namespace graphinfo
