#include "core/information/pair_reference.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "core/base/columns.h"
#include "core/base/power_mean.h"
#include "core/information/levels.h"
#include "core/information/simulated_bias.h"

namespace graphinfo {
namespace {

constexpr size_t kChoosingRows = 1500;  // Of each sample.
constexpr size_t kMaxDimensions = 200;
constexpr size_t kMaxMixtureDimensions = 20;
constexpr size_t kMaxParts = 16;
constexpr size_t kMaxShells = 4;
constexpr double kRidge = 1e-14;
// In nats: what a map, and a mixture, must gain beyond its parameters' worth.
constexpr double kGain = 0.02;
constexpr size_t kFolds = 10;
constexpr size_t kScoringRows = 2000;

using Samples = std::array<Matrix<double>, 2>;
using Models = std::array<std::optional<GaussianMixture>, 2>;

std::array<std::vector<uint32_t>, 2> RowsOfEach(const Labels& labels,
                                                size_t most) {
  std::array<std::vector<uint32_t>, 2> rows;
  for (size_t i = 0; i < labels.of_row.size(); ++i) {
    if (auto& own = rows[labels.of_row[i]]; own.size() < most) own.push_back(i);
  }
  return rows;
}

absl::StatusOr<Samples> Split(const Points& pooled, const Labels& labels,
                              const Context& context) {
  const auto rows = RowsOfEach(labels, pooled.size());
  Samples samples;
  ASSIGN_OR_RETURN(samples[0], Gather(pooled, rows[0], context));
  ASSIGN_OR_RETURN(samples[1], Gather(pooled, rows[1], context));
  return samples;
}

// The step, then whitening within the samples. Whitening them as one would
// squeeze the very direction in which they differ.
absl::StatusOr<Mapped> Map(std::optional<Step> step, const Points& pooled,
                           const Labels& labels, const Context& context) {
  Mapped stepped;
  if (step) {
    ASSIGN_OR_RETURN(stepped, step == Step::kMargins
                                  ? CoarseMargins(pooled, context)
                                  : Apply(*step, pooled, context));
  }
  ASSIGN_OR_RETURN(Mapped mapped,
                   Whitening(step ? stepped.points : pooled, context));
  // White points vary by 1 - p q |gap|^2 within the samples along the gap
  // between their means, and by 1 across it.
  const size_t d = pooled.dimensions();
  const std::vector<size_t> sizes = labels.Sizes();
  std::vector<double> gap(d);
  RETURN_IF_ERROR(context.SerialEach(pooled.size(), d, [&](size_t i) {
    const uint32_t label = labels.of_row[i];
    const double weight =
        (label == 0 ? 1 : -1) / static_cast<double>(sizes[label]);
    for (size_t j = 0; j < d; ++j) gap[j] += weight * mapped.points(i, j);
  }));
  const double square =
      std::inner_product(gap.begin(), gap.end(), gap.begin(), 1e-300);
  const double within =
      std::max(1e-12, 1 - square * static_cast<double>(sizes[0] * sizes[1]) /
                              std::pow(pooled.size(), 2));
  RETURN_IF_ERROR(context.ParallelEach(pooled.size(), d, [&](size_t i) {
    double* row = mapped.points.row(i);
    const double along = std::inner_product(gap.begin(), gap.end(), row, 0.0) *
                         (1 / std::sqrt(within) - 1) / square;
    for (size_t j = 0; j < d; ++j) row[j] += along * gap[j];
  }));
  mapped.log_volume += stepped.log_volume + std::log(within) / 2;
  mapped.parameters = stepped.parameters;
  return mapped;
}

struct Candidate {
  std::optional<Step> step;
  Models models;
  double cost =
      std::numeric_limits<double>::infinity();  // Penalised surprise a row.
};

// Both mixtures start from one of the pool, so they differ only where the
// samples do.
Candidate Try(std::optional<Step> step, const Points& pooled,
              const Labels& labels, size_t most_parts, uint64_t seed,
              const Context& context) {
  Candidate best{step, {}};
  const absl::StatusOr<Mapped> mapped = Map(step, pooled, labels, context);
  if (!mapped.ok()) return best;
  const absl::StatusOr<Samples> samples =
      Split(mapped->points, labels, context);
  const auto n = static_cast<double>(pooled.size());
  for (size_t parts = 1, misses = 0;
       samples.ok() && parts <= most_parts && misses < 2; parts *= 2) {
    const auto start =
        GaussianMixture::Fit(mapped->points, parts, kRidge, seed, context);
    Candidate next{step,
                   {},
                   mapped->log_volume + 2 * mapped->parameters / n +
                       (step ? kGain : 0) + (parts > 1 ? kGain : 0)};
    for (size_t c = 0; c < 2; ++c) {
      if (start)
        next.models[c] =
            start->Adapted((*samples)[c], parts > 1 ? 10 : 1, kRidge, context);
      if (!next.models[c]) return best;
      next.cost += (next.models[c]->Surprise((*samples)[c]) +
                    2 * next.models[c]->parameters()) /
                   n;
    }
    misses = next.cost < best.cost ? 0 : misses + 1;
    if (next.cost < best.cost) best = std::move(next);
  }
  if (step == Step::kRadius || most_parts == 1 || !samples.ok()) return best;
  // No map of both samples can mend the tails of one alone. Shells share a
  // centre and a shape, so each is worth far fewer parameters than it has.
  const double shell = std::pow(pooled.dimensions() + 1, 2) / 2;
  Candidate tailed{
      step,
      {},
      mapped->log_volume + 2 * mapped->parameters / n + (step ? 3 : 2) * kGain};
  for (size_t c = 0; c < 2; ++c) {
    double least = std::numeric_limits<double>::infinity();
    for (size_t parts = 1; parts <= kMaxShells; ++parts) {
      auto model =
          GaussianMixture::FitShells((*samples)[c], parts, kRidge, context);
      if (!model) break;
      const double cost = (model->Surprise((*samples)[c]) +
                           (1 + static_cast<double>(parts)) * shell) /
                          n;
      if (cost >= least) break;
      least = cost;
      tailed.models[c] = std::move(model);
    }
    tailed.cost += least;
  }
  return tailed.cost < best.cost ? std::move(tailed) : std::move(best);
}

// The divergence of f from g, from their log densities at draws from `base`.
double DivergenceAt(std::span<const double> base, std::span<const double> f,
                    std::span<const double> g, double alpha,
                    const Context& context) {
  const auto log_weight = [&](size_t i) { return f[i] - base[i]; };
  const double total =
      LogPowerMean(f.size(), 1, log_weight, context).value_or(NAN);
  if (alpha == 1) {
    return context.Sum(f.size(), [&](size_t i) {
      return std::exp(log_weight(i) - total) * (f[i] - g[i]);
    }) / static_cast<double>(f.size());
  }
  const auto term = [&](size_t i) {
    return log_weight(i) + (alpha - 1) * (f[i] - g[i]);
  };
  return (LogPowerMean(f.size(), 1, term, context).value_or(NAN) - total) /
         (alpha - 1);
}

struct Jackknifed {
  double bias = 0;
  double variance = 0;
};

// What fitting one of the models to its sample does to their divergence.
Jackknifed Jackknife(const Models& models, size_t which, const Points& sample,
                     const Points& draws, double alpha,
                     const Context& context) {
  const Points rows =
      sample.First(std::max(2 * kScoringRows, 20 * sample.dimensions()));
  const std::vector<double> f = models[0]->LogDensities(draws);
  const std::vector<double> g = models[1]->LogDensities(draws);
  // The last leaves nothing out.
  std::array<double, kFolds + 1> values{};
  context
      .ParallelFor(values.size(), 1,
                   [&](size_t fold, size_t) {
                     std::vector<uint32_t> kept;
                     for (size_t i = 0; i < rows.size(); ++i) {
                       if (i % kFolds != fold) kept.push_back(i);
                     }
                     const auto refit = models[which]->Adapted(
                         Gather(rows, kept), 1, kRidge, context);
                     const std::vector<double> own =
                         (refit ? refit : models[which])->LogDensities(draws);
                     values[fold] =
                         DivergenceAt(f, which == 0 ? own : f,
                                      which == 1 ? own : g, alpha, context);
                   })
      .IgnoreError();
  const double mean =
      std::accumulate(values.begin(), values.end() - 1, 0.0) / kFolds;
  const double factor = (kFolds - 1.0) * static_cast<double>(rows.size()) /
                        static_cast<double>(sample.size());
  return {factor * (mean - values.back()),
          factor * context.Sum(kFolds, [&](size_t fold) {
            return std::pow(values[fold] - mean, 2);
          }) / kFolds};
}

}  // namespace

absl::StatusOr<PairReference> PairReference::Fit(const Points& pooled,
                                                 const Labels& labels,
                                                 uint64_t seed,
                                                 const Context& context) {
  const size_t d = pooled.dimensions();
  const auto each = RowsOfEach(labels, std::max(kChoosingRows, 10 * d));
  std::vector<uint32_t> rows;
  std::ranges::merge(each[0], each[1], std::back_inserter(rows));
  const Matrix<double> points = Gather(pooled, rows);
  const Labels own = labels.Rows(rows);

  std::vector<Candidate> candidates;
  if (d <= kMaxDimensions &&
      std::min(each[0].size(), each[1].size()) >= 3 * d + 20) {
    const std::optional<Step> steps[] = {std::nullopt, Step::kMargins,
                                         Step::kRadius};
    candidates.resize(d > 1 ? 3 : 2);
    RETURN_IF_ERROR(
        context.ParallelFor(candidates.size(), 1, [&](size_t c, size_t) {
          candidates[c] =
              Try(steps[c], points, own,
                  d > kMaxMixtureDimensions ? 1 : std::min(kMaxParts, 4 * d),
                  seed, context);
        }));
    std::ranges::stable_sort(candidates, {}, &Candidate::cost);
  }
  PairReference reference;
  reference.seed_ = seed;
  for (const Candidate& candidate : candidates) {
    // A wild row among the rest can defeat a map.
    const absl::StatusOr<Mapped> mapped =
        Map(candidate.step, pooled, labels, context);
    if (!mapped.ok() || !candidate.models[0]) continue;
    reference.step_ = candidate.step;
    ASSIGN_OR_RETURN(reference.samples_,
                     Split(mapped->points, labels, context));
    for (size_t c = 0; c < 2; ++c) {
      const bool one = candidate.models[c]->parts() == 1;
      const Points sample = reference.sample(c);
      reference.models_[c] = candidate.models[c]->Adapted(
          sample.First(one ? sample.size() : 20'000), one ? 1 : 3, kRidge,
          context);
    }
    return reference;
  }
  ASSIGN_OR_RETURN(Matrix<double> scaled, Beside({pooled}, context));
  RETURN_IF_ERROR(Standardize(scaled, context));
  ASSIGN_OR_RETURN(reference.samples_, Split(scaled, labels, context));
  return reference;
}

std::string PairReference::Describe() const {
  if (!models_[0] || !models_[1]) return "none";
  const size_t parts = std::max(models_[0]->parts(), models_[1]->parts());
  return absl::StrCat(
      step_ ? absl::StrCat(std::string(NameOf(*step_)), ", ") : "",
      "whitening, ",
      parts == 1 ? "one Gaussian" : absl::StrCat("up to ", parts, " Gaussians"),
      " a sample");
}

absl::StatusOr<std::optional<PairReference::Calibration>>
PairReference::Calibrate(Estimator estimator, double alpha,
                         const Context& context) const {
  if (!models_[0] || !models_[1]) return std::nullopt;
  const size_t n = samples_[0].rows();
  const size_t m = samples_[1].rows();
  // The draws have the very moments of the samples, so the estimator sees as
  // much of the models' overfit in both, and all of it can be taken off.
  const auto draw = [&](size_t which, size_t rows, size_t repeat) {
    return models_[which]->DrawMatched(
        rows, {seed_, "pair reference", Digest(which, repeat)}, context);
  };
  const auto error = [&](double share,
                         size_t repeat) -> absl::StatusOr<double> {
    ASSIGN_OR_RETURN(
        const Matrix<double> x,
        draw(0, std::lround(share * static_cast<double>(n)), repeat));
    ASSIGN_OR_RETURN(
        const Matrix<double> y,
        draw(1, std::lround(share * static_cast<double>(m)), repeat));
    const std::vector<double> f = models_[0]->LogDensities(x);
    ASSIGN_OR_RETURN(const double estimate, estimator(x, y));
    return estimate -
           DivergenceAt(f, f, models_[1]->LogDensities(x), alpha, context);
  };
  // A long sample beside a short one is as slow, and as noisy, as the worse.
  const size_t longer = std::max(n, m);
  ASSIGN_OR_RETURN(
      const SimulatedBias bias,
      SimulateBias(
          longer,
          4 * std::min(n, m) > longer ? samples_[0].columns() : kMaxDimensions,
          error, context));
  Calibration result{
      .correction = -bias.value,
      .simulation_variance = bias.variance * static_cast<double>(n + m) /
                             static_cast<double>(std::min(n, m))};

  ASSIGN_OR_RETURN(const Matrix<double> draws,
                   draw(0, kScoringRows, kMaxRepeats));
  // Matched draws give the divergence of two Gaussians exactly, at order 1.
  if (alpha == 1 && models_[0]->parts() + models_[1]->parts() == 2) {
    result.model = (models_[1]->Surprise(draws) - models_[0]->Surprise(draws)) /
                   kScoringRows;
  }
  for (size_t which = 0; which < 2; ++which) {
    const Jackknifed fit =
        Jackknife(models_, which, samples_[which], draws, alpha, context);
    result.correction -= fit.bias;
    if (result.model) *result.model -= fit.bias;

    result.model_variance += fit.variance;
  }
  RETURN_IF_ERROR(context.status());
  return std::isfinite(result.correction + result.model_variance)
             ? std::optional(result)
             : std::nullopt;
}

}  // namespace graphinfo
