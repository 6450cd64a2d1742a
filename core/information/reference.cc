#include "core/information/reference.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/base/special.h"
#include "core/information/ball_entropy.h"
#include "core/information/simulated_bias.h"

namespace graphinfo {
namespace {

// The model is chosen on this many rows, and its steps then fitted to all.
constexpr size_t kChoosingRows = 2500;
// Beyond this, only the steps whose cost is at most quadratic in d are tried.
constexpr size_t kMaxSearchDimensions = 40;
constexpr size_t kMaxSteps = 3;
constexpr size_t kMaxParts = 32;
// Next to nothing, since whitening makes remote clusters very thin.
constexpr double kRidge = 1e-20;
// In nats: what a step, and a mixture, must gain beyond its parameters' worth.
constexpr double kStepGain = 0.01;
constexpr double kMixtureGain = 0.03;

absl::StatusOr<Mapped> ApplyAll(std::span<const Step> steps, const Points& x,
                                const Context& context) {
  Mapped mapped;
  double log_volume = 0;
  for (size_t s = 0; s < steps.size(); ++s) {
    ASSIGN_OR_RETURN(mapped,
                     Apply(steps[s], s == 0 ? x : mapped.points, context));
    log_volume += mapped.log_volume;
  }
  ASSIGN_OR_RETURN(mapped,
                   Whitening(steps.empty() ? x : mapped.points, context));
  mapped.log_volume += log_volume;
  return mapped;
}

// The first rows, and each column's extremes: one outlier can rule the
// whitening.
absl::StatusOr<Matrix<double>> ChoosingRows(const Points& x,
                                            const Context& context) {
  const size_t d = x.dimensions();
  std::vector<uint32_t> rows(2 * d);
  RETURN_IF_ERROR(context.SerialEach(x.size(), d, [&](size_t i) {
    for (size_t j = 0; j < d; ++j) {
      if (x(i, j) < x(rows[j], j)) rows[j] = i;
      if (x(i, j) > x(rows[d + j], j)) rows[d + j] = i;
    }
  }));
  for (size_t i = 0; i < std::min(x.size(), std::max(kChoosingRows, 4 * d));
       ++i)
    rows.push_back(i);
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return Gather(x, rows);
}

// A sequence of steps. `cost` is the penalised entropy of the Gaussian fitted
// after them, less that of a standard one.
struct Candidate {
  std::vector<Step> steps;
  Matrix<double> points;
  double carried = 0;  // The steps' share of the cost.
  double cost = std::numeric_limits<double>::infinity();
};

// The cost stays infinite if the step cannot be taken.
Candidate Extend(const Candidate& from, const Points& x, Step step,
                 const Context& context) {
  const size_t d = x.dimensions();
  const bool costly = step == Step::kSources || step == Step::kCurves;
  const bool repeated =
      !from.steps.empty() &&
      (from.steps.back() == step ||
       (from.steps.back() == Step::kSources && step == Step::kMargins));
  if (repeated || (d == 1 && step != Step::kMargins) ||
      (costly && d > kMaxSearchDimensions) ||
      x.size() < (step == Step::kMargins ? 20 : 50 + 5 * d)) {
    return {};
  }
  absl::StatusOr<Mapped> mapped =
      Apply(step, from.steps.empty() ? x : from.points, context);
  if (!mapped.ok()) return {};
  const absl::StatusOr<Mapped> white = Whitening(mapped->points, context);
  if (!white.ok()) return {};
  Candidate next{from.steps, std::move(mapped->points),
                 from.carried + mapped->log_volume + kStepGain +
                     2 * mapped->parameters / static_cast<double>(x.size())};
  next.steps.push_back(step);
  next.cost = next.carried + white->log_volume;
  return next;
}

// A beam search: a first step that gains the most often spoils a better second.
absl::StatusOr<Candidate> BestSteps(const Points& x, double plain_cost,
                                    const Context& context) {
  constexpr size_t kChoices = std::size(kSteps);
  Candidate best{.steps = {}, .points = {}, .cost = plain_cost};
  std::vector<Candidate> beam(1);
  beam[0].cost = plain_cost;
  for (size_t depth = 0; depth < kMaxSteps && !beam.empty(); ++depth) {
    std::vector<Candidate> next(beam.size() * kChoices);
    RETURN_IF_ERROR(context.ParallelFor(next.size(), 1, [&](size_t c, size_t) {
      Candidate longer =
          Extend(beam[c / kChoices], x, kSteps[c % kChoices], context);
      if (longer.cost < beam[c / kChoices].cost) next[c] = std::move(longer);
    }));
    std::erase_if(next, [](const Candidate& candidate) {
      return candidate.steps.empty();
    });
    std::ranges::stable_sort(next, {}, &Candidate::cost);
    next.resize(std::min<size_t>(next.size(), depth == 0 ? 3 : 1));
    if (!next.empty() && next[0].cost < best.cost)
      best = {next[0].steps, {}, next[0].carried, next[0].cost};
    beam = std::move(next);
  }
  return best;
}

struct MixtureFit {
  std::optional<GaussianMixture> mixture;
  double gain = 0;  // Over one Gaussian, less the added parameters' worth.
};

// Doubles the parts until that has twice failed to help.
MixtureFit BestMixture(const Points& white, uint64_t seed,
                       const Context& context) {
  const auto n = static_cast<double>(white.size());
  const auto d = static_cast<double>(white.dimensions());
  const double one = (d + 1) * (d + 2) / 2;
  MixtureFit best;
  if (white.dimensions() == 1 || white.dimensions() > kMaxSearchDimensions)
    return best;
  for (size_t parts = 2, misses = 0;
       parts <= kMaxParts && misses < 2 && static_cast<double>(parts) * one < n;
       parts *= 2) {
    auto mixture = GaussianMixture::Fit(white, parts, kRidge, seed, context);
    if (!mixture) break;
    const double gain = d * kNormalEntropy - mixture->Surprise(white) / n -
                        2 * (mixture->parameters() - one) / n - kMixtureGain;
    misses = gain > best.gain ? 0 : misses + 1;
    if (gain > best.gain) best = {std::move(mixture), gain};
  }
  return best;
}

}  // namespace

absl::StatusOr<Reference> Reference::Choose(const Points& x,
                                            const NeighborOptions& neighbors,
                                            uint64_t seed,
                                            const Context& context) {
  Reference reference;
  reference.neighbors_ = neighbors;
  reference.seed_ = seed;
  ASSIGN_OR_RETURN(const Matrix<double> rows, ChoosingRows(x, context));
  // An outlier may flatten the sample, which a step can then repair.
  const absl::StatusOr<Mapped> white = Whitening(rows, context);
  const double plain_cost =
      white.ok() ? white->log_volume : std::numeric_limits<double>::infinity();
  ASSIGN_OR_RETURN(const Candidate best, BestSteps(rows, plain_cost, context));

  // Steps distort clusters, so a mixture is tried both with and without them.
  MixtureFit plain;
  MixtureFit stepped;
  Context::Fork(
      [&] {
        if (white.ok()) plain = BestMixture(white->points, seed, context);
      },
      [&] {
        if (best.steps.empty()) return;
        const absl::StatusOr<Mapped> mapped =
            ApplyAll(best.steps, rows, context);
        if (mapped.ok()) stepped = BestMixture(mapped->points, seed, context);
      });
  RETURN_IF_ERROR(context.status());
  const bool without =
      plain.mixture &&
      plain_cost - plain.gain < best.cost - stepped.gain + kMixtureGain;
  if (!without) reference.steps_ = best.steps;
  reference.mixture_ = std::move(without ? plain.mixture : stepped.mixture);
  return reference;
}

std::string Reference::Describe() const {
  std::string text;
  for (const Step step : steps_)
    absl::StrAppend(&text, std::string(NameOf(step)), ", ");
  return absl::StrCat(text, "whitening, ",
                      mixture_ ? absl::StrCat(mixture_->parts(), " Gaussians")
                               : "one Gaussian");
}

absl::StatusOr<double> Reference::RawEntropy(const Points& x,
                                             const Context& context) const {
  ASSIGN_OR_RETURN(const Measures measures, Measure(x, steps_, context));
  return measures.raw;
}

absl::StatusOr<Reference::Measures> Reference::Measure(
    const Points& x, std::span<const Step> steps,
    const Context& context) const {
  ASSIGN_OR_RETURN(const Mapped mapped, ApplyAll(steps, x, context));
  const double model =
      mapped.log_volume + static_cast<double>(x.dimensions()) * kNormalEntropy;
  // The scores of one column are a grid, with nothing left to measure.
  if (x.dimensions() == 1 && !steps.empty()) return Measures{model, model};
  ASSIGN_OR_RETURN(const double entropy,
                   NeighborGraphEntropy(mapped.points, 1, neighbors_, context));
  return Measures{entropy + mapped.log_volume, model};
}

// The errors of both measures on a sample of the model. Its own mean -log
// density stands for its entropy, which cancels most of the sampling noise.
absl::StatusOr<Reference::Measures> Reference::Simulate(
    size_t n, size_t d, size_t repeat, const Context& context) const {
  Matrix<double> sample(n, d);
  const size_t grain = Context::RowGrain(8 * d);
  std::vector<double> surprises(n / grain + 1);
  RETURN_IF_ERROR(context.ParallelFor(n, grain, [&](size_t begin, size_t end) {
    RandomStream random(seed_, "reference", Digest(repeat, begin));
    double& surprise = surprises[begin / grain];
    if (mixture_) {
      for (size_t i = begin; i < end; ++i)
        mixture_->Draw(random, sample.row(i));
      surprise = mixture_->Surprise(Points(sample).Rows(begin, end));
      return;
    }
    for (double& value : std::span(sample.row(begin), sample.row(end))) {
      value = random.Normal();
      surprise += kNormalEntropy + (value * value - 1) / 2;
    }
  }));
  const double truth = context.Sum(surprises.size(), [&](size_t i) {
    return surprises[i];
  }) / static_cast<double>(n);
  // On a Gaussian the steps do nothing but show their own bias. A mixture they
  // would distort.
  ASSIGN_OR_RETURN(
      const Measures found,
      Measure(sample, mixture_ ? std::span<const Step>() : steps_, context));
  return Measures{found.raw - truth, found.model - truth};
}

absl::StatusOr<Reference::Calibrated> Reference::Entropy(
    const Points& x, const Context& context) const {
  ASSIGN_OR_RETURN(const Measures data, Measure(x, steps_, context));
  std::vector<double> model_errors(kMaxRepeats, NAN);
  const auto error = [&](double share,
                         size_t repeat) -> absl::StatusOr<double> {
    ASSIGN_OR_RETURN(
        const Measures errors,
        Simulate(std::lround(share * static_cast<double>(x.size())),
                 x.dimensions(), repeat, context));
    model_errors[repeat] = errors.model;
    return errors.raw;
  };
  ASSIGN_OR_RETURN(const SimulatedBias bias,
                   SimulateBias(x.size(), x.dimensions(), error, context));
  std::erase_if(model_errors, [](double value) { return std::isnan(value); });
  const double model_bias =
      std::accumulate(model_errors.begin(), model_errors.end(), 0.0) /
      static_cast<double>(model_errors.size());
  const double value = data.raw - bias.value;
  return Calibrated{value, bias.value, bias.variance,
                    data.model - model_bias - value};
}

}  // namespace graphinfo
