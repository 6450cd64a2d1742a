#include "core/models/gaussian_mixture.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "absl/container/inlined_vector.h"
#include "core/linalg/dense.h"

namespace graphinfo {
namespace {

constexpr int kMaxRounds = 30;

double Total(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// A part with less has starved.
double LeastWeight(size_t dimensions) {
  return 2 * static_cast<double>(dimensions) + 4;
}

void Keep(std::optional<Ellipsoid> shape, std::vector<Ellipsoid>& shapes) {
  if (shape && shape->weight() >= LeastWeight(shape->mean().size()))
    shapes.push_back(*std::move(shape));
}

// Each row's nearest seed. Each seed is the best of a few rows drawn by squared
// distance from the seeds before it.
std::vector<uint32_t> NearestSeeds(const Points& x, size_t parts,
                                   RandomStream random) {
  const size_t n = x.size();
  std::vector<uint32_t> nearest(n);
  if (parts == 1) return nearest;
  const TiledPoints tiled(x);
  std::vector<double> squares(n, std::numeric_limits<double>::infinity());
  std::vector<double> running(n);
  std::vector<double> tried(n);
  std::vector<double> best(n);
  for (uint32_t part = 0; part < parts; ++part) {
    std::partial_sum(squares.begin(), squares.end(), running.begin());
    double least = std::numeric_limits<double>::infinity();
    for (int trial = 0; trial < (part == 0 ? 1 : 4); ++trial) {
      const size_t seed =
          part == 0 ? 0
                    : std::ranges::lower_bound(
                          running, random.Uniform() * running.back()) -
                          running.begin();
      const double total = CappedSquares(tiled, x.row(seed), squares, tried);
      if (trial > 0 && !(total < least)) continue;
      least = total;
      best.swap(tried);
    }
    for (size_t i = 0; i < n; ++i)
      nearest[i] += (best[i] < squares[i] ? 1 : 0) * (part - nearest[i]);
    squares.swap(best);
  }
  return nearest;
}

}  // namespace

std::optional<GaussianMixture> GaussianMixture::Fit(const Points& x,
                                                    size_t parts, double ridge,
                                                    uint64_t seed,
                                                    const Context& context) {
  return Train(x, NearestSeeds(x, parts, RandomStream(seed, "mixture", parts)),
               parts, parts == 1 ? 1 : kMaxRounds, ridge, context);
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
  // Outer shells have fewer rows.
  std::vector<uint32_t> shells(x.size());
  for (size_t rank = 0; rank < x.size(); ++rank)
    shells[outermost[rank]] =
        static_cast<uint32_t>(std::sqrt(rank * parts * parts / x.size()));
  return Train(x, shells, parts, kMaxRounds, ridge, context);
}

GaussianMixture GaussianMixture::Standard(std::span<const double> mean) {
  std::vector<Ellipsoid> shapes;
  shapes.push_back(
      *Ellipsoid::Of({mean.begin(), mean.end()}, Identity(mean.size()), 1));
  return *Of(std::move(shapes));
}

std::optional<GaussianMixture> GaussianMixture::Train(
    const Points& x, std::span<const uint32_t> owners, size_t parts, int rounds,
    double ridge, const Context& context) {
  std::vector<std::vector<uint32_t>> members(parts);
  for (uint32_t i = 0; i < x.size(); ++i) members[owners[i]].push_back(i);
  std::vector<Ellipsoid> shapes;
  for (const std::vector<uint32_t>& rows : members) {
    if (context.stopped()) return std::nullopt;
    Keep(Ellipsoid::Fit(Gather(x, rows), std::vector<double>(rows.size(), 1),
                        ridge),
         shapes);
  }
  std::optional<GaussianMixture> start = Of(std::move(shapes));
  if (!start || rounds == 1) return start;
  return start->Adapted(x, rounds - 1, ridge, context);
}

std::optional<GaussianMixture> GaussianMixture::Of(
    std::vector<Ellipsoid> shapes) {
  if (shapes.empty()) return std::nullopt;
  GaussianMixture mixture;
  mixture.dimensions_ = shapes[0].mean().size();
  double total = 0;
  for (const Ellipsoid& shape : shapes) total += shape.weight();
  for (Ellipsoid& shape : shapes)
    mixture.parts_.push_back({shape.weight() / total, std::move(shape)});
  return mixture;
}

std::optional<GaussianMixture> GaussianMixture::Adapted(
    const TiledPoints& x, int rounds, double ridge,
    const Context& context) const {
  std::optional<GaussianMixture> latest;
  double before = std::numeric_limits<double>::infinity();
  for (int done = 0; done < rounds; ++done) {
    const GaussianMixture& mixture = latest ? *latest : *this;
    std::optional<MixtureRound> round =
        QuickRound(x, mixture.parts_, ridge, LeastWeight(dimensions_));
    if (!round) round = mixture.ExactRound(x, ridge, context);
    if (context.stopped()) return std::nullopt;
    const double surprise = round->surprise / static_cast<double>(x.size());
    if (std::abs(std::exchange(before, surprise) - surprise) < 1e-3) break;
    latest = Of(std::move(round->shapes));
    if (!latest) break;
  }
  return latest;
}

MixtureRound GaussianMixture::ExactRound(const TiledPoints& x, double ridge,
                                         const Context& context) const {
  Matrix<double> chances;
  MixtureRound round{-Total(Assign(x, chances)), {}};
  for (size_t p = 0; p < parts() && !context.stopped(); ++p)
    Keep(Ellipsoid::Fit(x, {chances.row(p), x.size()}, ridge), round.shapes);
  return round;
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
  if (parts() > 1) return Softmax(chances);
  std::vector<double> logs(chances.row(0), chances.row(1));
  std::ranges::fill(chances.values(), 1);
  return logs;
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
  for (const MixturePart& part : parts_) {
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
