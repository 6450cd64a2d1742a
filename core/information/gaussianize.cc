#include "core/information/gaussianize.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "core/base/order.h"
#include "core/base/special.h"
#include "core/information/straighten.h"
#include "core/linalg/dense.h"
#include "core/linalg/ellipsoid.h"
#include "core/linalg/whitening.h"

namespace graphinfo {
namespace {

// As many rows as an iteration can read in a few milliseconds.
Points FittingRows(const Points& x) {
  return x.First(std::max(4'000'000 / (x.dimensions() * x.dimensions() + 200),
                          20 * x.dimensions()));
}

// The standard normal quantile of each rank among n.
absl::StatusOr<std::vector<double>> ScoresOfRanks(size_t n,
                                                  const Context& context) {
  std::vector<double> scores(n);
  RETURN_IF_ERROR(context.ParallelEach((n + 1) / 2, 8, [&](size_t i) {
    scores[i] =
        NormalQuantile((static_cast<double>(i) + 0.5) / static_cast<double>(n));
    scores[n - 1 - i] = -scores[i];
  }));
  return scores;
}

// The entropy of one variable from the spacings of its order statistics
// (Vasicek's estimate, made exact for a uniform law).
absl::StatusOr<double> SpacingEntropy(std::span<const uint32_t> order,
                                      absl::FunctionRef<double(size_t)> value,
                                      const Context& context) {
  const size_t n = order.size();
  const size_t reach = std::max<size_t>(2, std::lround(std::cbrt(n) / 2));
  const double full = Digamma(2 * static_cast<double>(reach));
  const double sum = context.Sum(n, [&](size_t i) {
    // The window narrows towards the ends, where a tail's density falls fast.
    const size_t own = std::min({reach, i / 2 + 1, (n - 1 - i) / 2 + 1});
    const size_t low = i - std::min(i, own);
    const size_t high = std::min(i + own, n - 1);
    return std::log(value(order[high]) - value(order[low])) -
           (high - low == 2 * reach ? full
                                    : Digamma(static_cast<double>(high - low)));
  });
  RETURN_IF_ERROR(context.status());
  if (!std::isfinite(sum)) return TooFlat();
  return sum / static_cast<double>(n) + Digamma(static_cast<double>(n + 1));
}

// The normal scores. Shows each column's order to `visit` on the way.
absl::StatusOr<Matrix<double>> ScoreColumns(
    const Points& x,
    absl::FunctionRef<absl::Status(size_t, std::span<const uint32_t>)> visit,
    const Context& context) {
  ASSIGN_OR_RETURN(const std::vector<double> scores,
                   ScoresOfRanks(x.size(), context));
  Matrix<double> points(x.size(), x.dimensions());
  for (size_t j = 0; j < x.dimensions(); ++j) {
    ASSIGN_OR_RETURN(
        const Buffer<uint32_t> order,
        AscendingOrder(x.size(), [&](size_t i) { return x(i, j); }, context));
    RETURN_IF_ERROR(visit(j, order));
    RETURN_IF_ERROR(context.ParallelEach(x.size(), 1, [&](size_t rank) {
      points(order[rank], j) = scores[rank];
    }));
  }
  return points;
}

absl::StatusOr<Mapped> MapMargins(const Points& x, const Context& context) {
  Mapped mapped{{}, 0, 3.0 * static_cast<double>(x.dimensions())};
  const auto add_entropy =
      [&](size_t j, std::span<const uint32_t> order) -> absl::Status {
    ASSIGN_OR_RETURN(
        const double entropy,
        SpacingEntropy(order, [&](size_t i) { return x(i, j); }, context));
    mapped.log_volume += entropy - kNormalEntropy;
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(mapped.points, ScoreColumns(x, add_entropy, context));
  return mapped;
}

// Whitens by the fit of a Student-t law, which outliers do not pull.
absl::StatusOr<Mapped> RobustWhitening(const Points& x,
                                       const Context& context) {
  ASSIGN_OR_RETURN(Mapped mapped, Whitening(x, context));
  const TiledPoints rows(FittingRows(mapped.points));
  const auto d = static_cast<double>(x.dimensions());
  std::vector<double> weights(rows.size(), 1);
  std::optional<Ellipsoid> fit;
  for (int round = 0; round < 10; ++round) {
    RETURN_IF_ERROR(context.status());
    fit = Ellipsoid::Fit(rows, weights, 0);
    if (!fit) return TooFlat();
    fit->SquaredRadii(rows, weights.data());
    for (double& weight : weights) weight = 1 / (weight + std::min(d, 3.0));
  }
  RETURN_IF_ERROR(context.ParallelFor(
      x.size(), Context::RowGrain(x.dimensions()),
      [&](size_t begin, size_t end) {
        fit->Standardize(Points(mapped.points).Rows(begin, end),
                         mapped.points.row(begin));
      }));
  mapped.log_volume += fit->log_volume();
  return mapped;
}

// The log radius of a standard Gaussian, by its normal score. Exact quantiles
// are slow, and this function is nearly straight.
class LogRadii {
 public:
  explicit LogRadii(double dimensions) {
    for (size_t i = 0; i < table_.size(); ++i) {
      const double score = static_cast<double>(i) * kSpacing - kReach;
      table_[i] = std::log(ChiSquareQuantile(dimensions, NormalCdf(score))) / 2;
    }
  }
  double At(double score) const {
    const double place = (score + kReach) / kSpacing;
    const auto i = static_cast<size_t>(place);
    return std::lerp(table_[i], table_[i + 1], place - static_cast<double>(i));
  }

 private:
  static constexpr double kReach = 6.5;  // Beyond the scores of kMaxRows.
  static constexpr double kSpacing = 0.125;
  std::array<double, 105> table_;
};

absl::StatusOr<Mapped> MapRadius(const Points& x, const Context& context) {
  const size_t n = x.size();
  const auto d = static_cast<double>(x.dimensions());
  ASSIGN_OR_RETURN(Mapped mapped, RobustWhitening(x, context));
  Buffer<double> log_radii(n);
  RETURN_IF_ERROR(context.ParallelEach(n, 8 + x.dimensions(), [&](size_t i) {
    double square = 0;
    for (size_t j = 0; j < x.dimensions(); ++j)
      square += mapped.points(i, j) * mapped.points(i, j);
    log_radii[i] = std::log(square) / 2;
  }));
  const auto value = [&](size_t i) { return log_radii[i]; };
  ASSIGN_OR_RETURN(const Buffer<uint32_t> order,
                   AscendingOrder(n, value, context));
  ASSIGN_OR_RETURN(const double entropy, SpacingEntropy(order, value, context));
  // The entropy if directions were uniform, less the same for the Gaussian.
  const double log_sphere =
      std::numbers::ln2 + d / 2 * std::log(std::numbers::pi) - LogGamma(d / 2);
  mapped.log_volume += entropy +
                       d * context.Sum(n, value) / static_cast<double>(n) +
                       log_sphere - d * kNormalEntropy;
  mapped.parameters = 3 + d;

  ASSIGN_OR_RETURN(const std::vector<double> scores, ScoresOfRanks(n, context));
  const LogRadii gaussian(d);
  RETURN_IF_ERROR(context.ParallelEach(n, 8 + x.dimensions(), [&](size_t rank) {
    const double factor =
        std::exp(gaussian.At(scores[rank]) - log_radii[order[rank]]);
    for (size_t j = 0; j < x.dimensions(); ++j)
      mapped.points(order[rank], j) *= factor;
  }));
  return mapped;
}

// Symmetric FastICA on white rows, with the contrast sqrt(1 + u^2).
Matrix<double> SourceRotation(const Points& rows, const Context& context) {
  const size_t d = rows.dimensions();
  Matrix<double> rotation = Identity(d);
  for (int round = 0; round < 30 && !context.stopped(); ++round) {
    Matrix<double> sources = Product(rows, rotation);
    std::vector<double> slopes(d);
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t j = 0; j < d; ++j) {
        const double damping = 1 / std::sqrt(1 + sources(i, j) * sources(i, j));
        sources(i, j) *= damping;
        slopes[j] += damping * damping * damping;
      }
    }
    Matrix<double> next = CrossProduct(rows, sources);
    for (size_t i = 0; i < d; ++i) {
      for (size_t j = 0; j < d; ++j) next(i, j) -= slopes[j] * rotation(i, j);
    }
    next = NearestOrthogonal(next);
    const Matrix<double> overlap = CrossProduct(next, rotation);
    rotation = std::move(next);
    double least = 1;
    for (size_t j = 0; j < d; ++j)
      least = std::min(least, std::abs(overlap(j, j)));
    if (least > 1 - 1e-6) break;
  }
  return rotation;
}

absl::StatusOr<Mapped> MapSources(const Points& x, const Context& context) {
  const size_t d = x.dimensions();
  ASSIGN_OR_RETURN(Mapped white, Whitening(x, context));
  const Matrix<double> rotation =
      SourceRotation(FittingRows(white.points), context);
  RETURN_IF_ERROR(context.ParallelFor(
      x.size(), Context::RowGrain(d), [&](size_t begin, size_t end) {
        const Matrix<double> sources =
            Product(Points(white.points).Rows(begin, end), rotation);
        std::ranges::copy(sources.values(), white.points.row(begin));
      }));
  ASSIGN_OR_RETURN(Mapped mapped, MapMargins(white.points, context));
  mapped.log_volume += white.log_volume;
  mapped.parameters += static_cast<double>(d * (d - 1)) / 2;
  return mapped;
}

}  // namespace

std::string_view NameOf(Step step) {
  constexpr std::string_view kNames[] = {"margins", "radius", "sources",
                                         "curves"};
  return kNames[static_cast<size_t>(step)];
}

absl::StatusOr<Mapped> Apply(Step step, const Points& x,
                             const Context& context) {
  switch (step) {
    case Step::kMargins:
      return MapMargins(x, context);
    case Step::kRadius:
      return MapRadius(x, context);
    case Step::kSources:
      return MapSources(x, context);
    case Step::kCurves:
      break;
  }
  return Straighten(x, context);
}

absl::StatusOr<Matrix<double>> NormalScores(const Points& x,
                                            const Context& context) {
  return ScoreColumns(
      x, [](size_t, std::span<const uint32_t>) { return absl::OkStatus(); },
      context);
}

absl::StatusOr<Mapped> CoarseMargins(const Points& x, const Context& context) {
  const size_t n = x.size();
  std::vector<size_t> knots = {0};  // Ranks, closer together in the tails.
  while (knots.back() < n - 1) {
    const size_t room = std::min(knots.back(), (n - 1 - knots.back()) / 2);
    const size_t next =
        knots.back() + std::max<size_t>(3, std::min(room / 2, n / 20));
    knots.push_back(next + 3 < n ? next : n - 1);
  }
  const auto d = static_cast<double>(x.dimensions());
  Mapped mapped{
      {n, x.dimensions()}, 0, d * (3 + static_cast<double>(knots.size()) / 4)};
  const auto score = [&](size_t rank) {
    return NormalQuantile((static_cast<double>(rank) + 0.5) /
                          static_cast<double>(n));
  };
  for (size_t j = 0; j < x.dimensions(); ++j) {
    ASSIGN_OR_RETURN(
        const Buffer<uint32_t> order,
        AscendingOrder(n, [&](size_t i) { return x(i, j); }, context));
    std::vector<double> volumes(knots.size() - 1);
    RETURN_IF_ERROR(context.ParallelFor(
        volumes.size(), n < Context::kLightGrain ? n : 1,
        [&](size_t begin, size_t end) {
          for (size_t piece = begin; piece < end; ++piece) {
            const size_t low = knots[piece];
            const size_t high = knots[piece + 1];
            const double start = x(order[low], j);
            const double height = score(low);
            const double slope =
                (score(high) - height) / (x(order[high], j) - start);
            volumes[piece] = -std::log(slope) *
                             static_cast<double>(high - low) /
                             static_cast<double>(n - 1);
            for (size_t rank = low; rank < (high == n - 1 ? n : high); ++rank)
              mapped.points(order[rank], j) =
                  height + slope * (x(order[rank], j) - start);
          }
        }));
    mapped.log_volume =
        std::accumulate(volumes.begin(), volumes.end(), mapped.log_volume);
  }
  if (!std::isfinite(mapped.log_volume)) return TooFlat();
  return mapped;
}

absl::StatusOr<Mapped> Whitening(const Points& x, const Context& context) {
  if (x.size() <= x.dimensions()) return TooFlat();
  ASSIGN_OR_RETURN(Whitened white, Whiten(x, context));
  if (white.dependent_column) return TooFlat();
  return Mapped{std::move(white.points), white.log_volume};
}

}  // namespace graphinfo
