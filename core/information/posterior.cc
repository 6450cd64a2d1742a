#include "core/information/posterior.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <vector>

#include "core/base/order.h"
#include "core/base/random.h"
#include "core/linalg/ellipsoid.h"
#include "core/linalg/vectors.h"
#include "core/models/gaussian_mixture.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

constexpr size_t kFolds = 5;
constexpr size_t kMaxClasses = 64;
constexpr size_t kMaxDimensions = 256;
constexpr size_t kMaxMixtureDimensions = 40;
constexpr size_t kMaxVotes = 20'000;
constexpr size_t kScoringRows = 10'000;
constexpr std::array kTrusts = {1.0, 0.75, 0.5, 0.25, 0.1};

// With no parts, all classes share one covariance. The ridge is in units of
// that one.
struct Model {
  const char* name;
  size_t parts;
  double ridge;
};
constexpr Model kModels[] = {{"linear discriminant", 0, 0},
                             {"shrunk quadratic discriminant", 1, 0.3},
                             {"quadratic discriminant", 1, 1e-3},
                             {"2 Gaussians a class", 2, 1e-3},
                             {"4 Gaussians a class", 4, 1e-3},
                             {"8 Gaussians a class", 8, 1e-3},
                             {"16 Gaussians a class", 16, 1e-3}};

// A tie counts as a fair guess among the tied.
double ErrorOf(std::span<const double> chances, uint32_t label) {
  if (chances[label] < std::ranges::max(chances)) return 1;
  return 1 -
         1 / static_cast<double>(std::ranges::count(chances, chances[label]));
}

// A model fitted to some rows.
class Classifier {
 public:
  static std::optional<Classifier> Fit(const Points& x, const Labels& labels,
                                       std::span<const uint32_t> rows,
                                       const Model& model, uint64_t seed,
                                       const Context& context) {
    const size_t d = x.dimensions();
    std::vector<std::vector<uint32_t>> members(labels.classes);
    for (const uint32_t row : rows) members[labels.of_row[row]].push_back(row);
    Classifier fit;
    fit.means_ = Matrix<double>(labels.classes, d);
    std::ranges::fill(fit.means_.values(), 0);
    for (const uint32_t row : rows) {
      const uint32_t c = labels.of_row[row];
      for (size_t j = 0; j < d; ++j)
        fit.means_(c, j) += x(row, j) / static_cast<double>(members[c].size());
    }
    Matrix<double> within = Gather(x, rows);
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t j = 0; j < d; ++j)
        within(i, j) -= fit.means_(labels.of_row[rows[i]], j);
    }
    fit.shared_ = Ellipsoid::Fit(
        within, std::vector<double>(rows.size(), 1),
        1e-8 +
            std::pow(static_cast<double>(d) / static_cast<double>(rows.size()),
                     2));
    if (!fit.shared_) return std::nullopt;
    fit.shared_->Standardize(fit.means_, fit.means_.row(0));
    for (const auto& own : members) {
      fit.seen_.push_back(!own.empty());
      auto& mixture = fit.mixtures_.emplace_back();
      if (model.parts == 0 || own.size() < 2 * d + 4) continue;
      Matrix<double> white =
          Gather(x, std::span(own).first(std::min(
                        own.size(), model.parts > 1 ? 2000 : own.size())));
      fit.shared_->Standardize(white, white.row(0));
      mixture =
          GaussianMixture::Fit(white, model.parts, model.ridge, seed, context);
    }
    return fit;
  }

  // Writes each class's log density at the rows, up to a constant.
  void Score(const Points& x, std::span<const uint32_t> rows,
             Matrix<double>& log_densities) const {
    Matrix<double> white = Gather(x, rows);
    shared_->Standardize(white, white.row(0));
    const size_t d = x.dimensions();
    const TiledPoints tiled(white);
    for (size_t c = 0; c < mixtures_.size(); ++c) {
      const std::vector<double> own = mixtures_[c]
                                          ? mixtures_[c]->LogDensities(tiled)
                                          : std::vector<double>();
      for (size_t i = 0; i < rows.size(); ++i) {
        log_densities(rows[i], c) =
            !seen_[c] ? -1e300
            : mixtures_[c]
                ? own[i]
                : -(ReducedDistance(Norm::kEuclidean, white.row(i),
                                    means_.row(c), d) +
                    static_cast<double>(d) * std::log(2 * std::numbers::pi)) /
                      2;
      }
    }
  }

 private:
  std::optional<Ellipsoid> shared_;
  Matrix<double> means_;
  std::vector<bool> seen_;
  std::vector<std::optional<GaussianMixture>>
      mixtures_;  // None for a small class.
};

class CrossFitting {
 public:
  CrossFitting(const Points& x, const Labels& labels,
               std::vector<uint32_t> order, uint64_t seed,
               const Context& context)
      : x_(x),
        labels_(labels),
        order_(std::move(order)),
        seed_(seed),
        context_(context) {
    for (const size_t size : labels.Sizes())
      log_sizes_.push_back(std::log(size));
  }

  // For the first `count` rows of the order. False if the model cannot be
  // fitted.
  absl::StatusOr<bool> LogDensities(const Model& model, size_t count,
                                    Matrix<double>& out) const {
    const size_t d = x_.dimensions();
    const size_t most = std::max(4'000'000 / (d * d + 100), 10 * d);
    std::array<bool, kFolds> fitted{};
    RETURN_IF_ERROR(context_.ParallelFor(kFolds, 1, [&](size_t fold, size_t) {
      std::vector<uint32_t> training;
      for (size_t i = 0; i < order_.size() && training.size() < most; ++i) {
        if (i % kFolds != fold) training.push_back(order_[i]);
      }
      const auto classifier =
          Classifier::Fit(x_, labels_, training, model, seed_, context_);
      fitted[fold] = classifier.has_value();
      std::vector<uint32_t> held;
      for (size_t i = fold; classifier && i < count && !context_.stopped();
           i += kFolds) {
        held.push_back(order_[i]);
        if (held.size() == 512 || i + kFolds >= count)
          classifier->Score(x_, std::exchange(held, {}), out);
      }
    }));
    return std::ranges::count(fitted, false) == 0;
  }

  // The evidence is weighed by `trust`, since a wrong model is too sure.
  void Chances(const double* log_densities, double trust,
               double* chances) const {
    const size_t classes = labels_.classes;
    for (size_t c = 0; c < classes; ++c)
      chances[c] = log_sizes_[c] + trust * std::fmax(log_densities[c], -1e300);
    const double top = *std::max_element(chances, chances + classes);
    double total = 0;
    for (size_t c = 0; c < classes; ++c)
      total += chances[c] = std::exp(chances[c] - top);
    for (size_t c = 0; c < classes; ++c) chances[c] /= total;
  }

  // The Brier score of the first `count` rows of the order, under each of
  // kTrusts.
  std::array<double, kTrusts.size()> Briers(const Matrix<double>& log_densities,
                                            size_t count) const {
    const size_t classes = labels_.classes;
    Matrix<double> evidence(classes, count);
    for (size_t i = 0; i < count; ++i) {
      for (size_t c = 0; c < classes; ++c) {
        const double own = log_densities(order_[i], c);
        evidence(c, i) = own > -1e300 ? own : -1e300;
      }
    }
    std::array<double, kTrusts.size()> briers{};
    context_
        .ParallelFor(kTrusts.size(), 1,
                     [&](size_t t, size_t) {
                       Matrix<double> chances(classes, count);
                       for (size_t c = 0; c < classes; ++c) {
                         for (size_t i = 0; i < count; ++i)
                           chances(c, i) =
                               log_sizes_[c] + kTrusts[t] * evidence(c, i);
                       }
                       Softmax(chances);
                       double sum = Dot(chances.values(), chances.values());
                       for (size_t i = 0; i < count; ++i)
                         sum += 1 - 2 * chances(labels_.of_row[order_[i]], i);
                       briers[t] = sum / static_cast<double>(count);
                     })
        .IgnoreError();
    return briers;
  }

 private:
  const Points& x_;
  const Labels& labels_;
  std::vector<uint32_t> order_;
  std::vector<double> log_sizes_;
  uint64_t seed_;
  const Context& context_;
};

// Guessing by the class shares alone.
Performance Guessing(const Labels& labels) {
  const auto n = static_cast<double>(labels.of_row.size());
  Performance guessing{"class shares", 1, 1, labels.of_row.size()};
  for (const size_t size : labels.Sizes()) {
    guessing.brier -= std::pow(static_cast<double>(size) / n, 2);
    guessing.error =
        std::min(guessing.error, 1 - static_cast<double>(size) / n);
  }
  return guessing;
}

}  // namespace

double BrierOf(std::span<const double> chances, uint32_t label) {
  return std::inner_product(chances.begin(), chances.end(), chances.begin(),
                            1 - 2 * chances[label]);
}

absl::StatusOr<Posterior> GaussianPosterior(const Points& x,
                                            const Labels& labels, uint64_t seed,
                                            const Context& context) {
  const size_t n = x.size();
  Posterior best{Guessing(labels), {}};
  if (labels.classes > kMaxClasses || x.dimensions() > kMaxDimensions ||
      n < 4 * kFolds)
    return best;
  ASSIGN_OR_RETURN(std::vector<uint32_t> order,
                   RandomOrder(n, {seed, "folds"}, context));
  const CrossFitting fitting(x, labels, std::move(order), seed, context);
  Matrix<double> log_densities(n, labels.classes);
  Matrix<double> tried(n, labels.classes);

  const Model* chosen = nullptr;
  double trust = 0;
  double least = 2;
  const size_t count = std::min(n, kScoringRows);
  for (const Model& model : kModels) {
    // Larger mixtures are tried only while they go on winning.
    if (model.parts > 1 && (x.dimensions() > kMaxMixtureDimensions ||
                            (model.parts > 4 && chosen != &model - 1)))
      break;
    ASSIGN_OR_RETURN(const bool fitted,
                     fitting.LogDensities(model, count, tried));
    if (!fitted) return best;
    const auto briers = fitting.Briers(tried, count);
    const size_t t = std::ranges::min_element(briers) - briers.begin();
    if (!(briers[t] < least)) continue;
    std::tie(chosen, trust, least) = std::tuple(&model, kTrusts[t], briers[t]);
    std::swap(tried, log_densities);
  }
  RETURN_IF_ERROR(context.status());
  if (chosen == nullptr) return best;
  if (count < n)
    RETURN_IF_ERROR(fitting.LogDensities(*chosen, n, log_densities).status());
  RETURN_IF_ERROR(context.ParallelEach(n, 8 * labels.classes, [&](size_t i) {
    fitting.Chances(log_densities.row(i), trust, log_densities.row(i));
  }));
  const auto mean = [&](auto score) {
    return context.Sum(n, [&](size_t i) {
      return score({log_densities.row(i), labels.classes}, labels.of_row[i]);
    }) / static_cast<double>(n);
  };
  const Performance performance{chosen->name, mean(BrierOf), mean(ErrorOf), n};
  if (performance.brier < best.performance.brier)
    best = {performance, std::move(log_densities)};
  return best;
}

absl::StatusOr<Performance> NeighborVote(const Points& x, const Labels& labels,
                                         size_t voters, uint64_t seed,
                                         const Context& context) {
  Performance best = Guessing(labels);
  const std::vector<uint32_t> rows =
      RandomStream(seed, "voters")
          .Choose(std::min(x.size(), kMaxVotes), x.size());
  const size_t most = std::min(x.size() - 1, voters);
  ASSIGN_OR_RETURN(const Neighbors near,
                   NearestNeighbors(x, Gather(x, rows),
                                    {static_cast<int>(most + 1)}, context));
  std::vector<Performance> votes;
  for (size_t k = 1; k <= most; k = 2 * k + 1)
    votes.push_back(
        {absl::StrCat(k, " nearest neighbours"), 0, 0, rows.size()});
  const double each = 1 / static_cast<double>(rows.size());
  std::vector<double> counts(labels.classes);
  RETURN_IF_ERROR(
      context.SerialEach(rows.size(), most + 6 * labels.classes, [&](size_t q) {
        std::ranges::fill(counts, 0);
        const uint32_t label = labels.of_row[rows[q]];
        size_t j = 0;
        size_t taken = 0;
        for (Performance& vote : votes) {
          for (const size_t k = 2 * taken + 1; taken < k; ++j) {
            if (std::cmp_equal(near.rows(q, j), rows[q])) continue;
            counts[labels.of_row[near.rows(q, j)]] += 1;
            ++taken;
          }
          const auto k = static_cast<double>(taken);
          const double squares = std::inner_product(
              counts.begin(), counts.end(), counts.begin(), 0.0);
          vote.brier += each * (1 + (squares / k - 2 * counts[label]) / k);
          vote.error += each * ErrorOf(counts, label);
        }
      }));
  for (const Performance& vote : votes) {
    if (vote.brier < best.brier) best = vote;
  }
  return best;
}

}  // namespace graphinfo
