#include "core/information/separability.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/checks.h"
#include "core/base/random.h"
#include "core/information/ball_ensemble.h"
#include "core/information/class_view.h"
#include "core/information/neighbor_vote.h"
#include "core/information/pooled_sample.h"
#include "core/information/posterior.h"
#include "core/information/significance.h"
#include "core/spatial/spanning_tree.h"

namespace graphinfo {
namespace {

constexpr size_t kMaxVoters = 63;

// The chance that two labels drawn at random differ.
double BlindOverlap(std::span<const size_t> sizes) {
  double n = 0;
  double squares = 0;
  for (const size_t size : sizes) {
    n += static_cast<double>(size);
    squares += std::pow(size, 2);
  }
  return 1 - squares / (n * n);
}

// Estimates the overlap s of the classes: the mean of 1 - sum P(class | x)^2.
//
// Let e be a row's label, as a 0/1 vector, less a model's chances for it. Half
// of |e_i - e_j|^2, averaged over the edges of the tree, tends to s whatever
// the model. Without one it is the share of edges that cross. Its bias comes
// from what varies along an edge, which a model takes away.
class Overlap {
 public:
  static absl::StatusOr<Overlap> Measure(const Points& x, const Labels& labels,
                                         const SeparabilityOptions& options,
                                         bool round_alike, Context& context) {
    const bool adapt = options.estimator == SeparabilityEstimator::kAuto;
    Overlap overlap;
    overlap.seed_ = options.seed;
    ASSIGN_OR_RETURN(
        overlap.sample_,
        PooledSample::Make(x, labels,
                           {adapt ? Scaling::kAlways : Scaling::kNone, adapt,
                            options.seed, adapt && round_alike},
                           context));
    overlap.labels_ = {overlap.sample_.DrawLabels(), labels.classes};
    ASSIGN_OR_RETURN(overlap.points_, overlap.sample_.Vertices(0, context));
    if (adapt && !overlap.sample_.classes_coincide())
      RETURN_IF_ERROR(overlap.FitModel(context));
    RETURN_IF_ERROR(overlap.CountEdges(context));
    return overlap;
  }

  double value() const { return value_; }
  double cross_edges() const { return cross_edges_; }
  Matrix<double> TakeClassEdges() { return std::move(class_edges_); }
  Matrix<double> TakeChances() { return std::move(model_.chances); }
  const PooledSample& sample() const { return sample_; }
  bool has_model() const { return model_.chances.rows() > 0; }
  const Performance& model() const { return model_.performance; }
  absl::StatusOr<double> Ensemble(std::span<const uint32_t> rows,
                                  const Context& context) const {
    return EnsembleBayesError(Gather(points_, rows), labels_.Rows(rows),
                              context);
  }
  // The model, or a vote of neighbours if that does better.
  absl::StatusOr<Performance> BestClassifier(const Context& context) const {
    constexpr size_t kTrialRows = 2500;
    constexpr size_t kMaxVotes = 20'000;
    const size_t n = points_.rows();
    const std::vector<uint32_t> rows =
        RandomStream(seed_, "voters").Choose(std::min(n, kMaxVotes), n);
    if (has_model() && n > kTrialRows) {
      const std::span few(rows.data(), kTrialRows);
      ASSIGN_OR_RETURN(
          const Performance trial,
          NeighborVote(points_, labels_, few, kMaxVoters, context));
      if (ModelBrier(few) <= trial.brier) return model();
    }
    ASSIGN_OR_RETURN(const Performance vote,
                     NeighborVote(points_, labels_, rows, kMaxVoters, context));
    return has_model() && model().brier <= vote.brier ? model() : vote;
  }

  // Of s, or of s over its value for labels that ignore x.
  absl::StatusOr<std::optional<Subsampled>> Spread(
      bool relative, const Context& context) const {
    const auto statistic =
        [&](std::span<const uint32_t> rows) -> absl::StatusOr<double> {
      ASSIGN_OR_RETURN(
          const SpanningTrees tree,
          MinimumSpanningTrees(Gather(points_, rows), {}, context));

      double edges = 0;
      for (size_t e = 0; e < tree.edges.rows(); ++e) {
        const uint32_t a = rows[tree.edges(e, 0)];
        const uint32_t b = rows[tree.edges(e, 1)];
        edges +=
            (labels_.of_row[a] != labels_.of_row[b] ? 1 : 0) + ModelTerm(a, b);
      }
      const auto n = static_cast<double>(rows.size());
      const double s = Combine(edges / n, ModelBrier(rows), n);
      return s / (relative ? BlindOverlap(labels_.Rows(rows).Sizes()) : 1);
    };
    ASSIGN_OR_RETURN(std::optional<Subsampled> spread,
                     Subsample({points_.rows(), points_.columns(), seed_},
                               statistic, context));
    if (!spread) return spread;
    // Subsamples can agree on a handful of cross edges; such a count is
    // Poisson.
    const double edge =
        1 / (static_cast<double>(sample_.size()) *
             (relative ? BlindOverlap(sample_.class_sizes()) : 1));
    spread->variance = std::max(spread->variance,
                                std::min(cross_edges_ + 1, 10.0) * edge * edge);
    return spread;
  }

 private:
  absl::Status FitModel(const Context& context) {
    ASSIGN_OR_RETURN(ClassModel fit,
                     FitClasses(points_, labels_, seed_, context));
    model_ = std::move(fit.posterior);
    viewed_ = fit.view.rows() > 0;
    if (viewed_) points_ = std::move(fit.view);
    return absl::OkStatus();
  }

  double ModelBrier(std::span<const uint32_t> rows) const {
    if (!has_model()) return 0;
    double sum = 0;
    for (const uint32_t row : rows)
      sum += BrierOf({model_.chances.row(row), labels_.classes},
                     labels_.of_row[row]);
    return sum / static_cast<double>(rows.size());
  }

  // The model's own score is too high where it fits badly, and otherwise less
  // noisy than the tree's.
  double Combine(double tree, double brier, double rows) const {
    if (!has_model()) return tree;
    const double gain = std::max(0.0, brier - tree);
    return brier - gain * Trust(gain, brier / std::sqrt(rows));
  }

  // What the model adds to an edge's 0 or 1.
  double ModelTerm(size_t a, size_t b) const {
    if (!has_model()) return 0;
    const auto step = [&](size_t c) {
      return model_.chances(a, c) - model_.chances(b, c);
    };
    double term = step(labels_.of_row[b]) - step(labels_.of_row[a]);
    for (size_t c = 0; c < labels_.classes; ++c) term += step(c) * step(c) / 2;
    return term;
  }

  absl::Status CountEdges(const Context& context) {
    // A large sample averages over its ties by itself.
    const size_t draws = sample_.has_ties() && !viewed_
                             ? std::clamp<size_t>(8192 / sample_.size(), 1, 16)
                             : 1;
    double model_terms = 0;
    if (labels_.classes <= kMaxTabledClasses)
      class_edges_ = {labels_.classes, labels_.classes};
    std::ranges::fill(class_edges_.values(), 0);
    for (size_t draw = 0; draw < draws; ++draw) {
      Matrix<double> redrawn;
      if (draw > 0) {
        ASSIGN_OR_RETURN(redrawn, sample_.Vertices(draw, context));
      }
      ASSIGN_OR_RETURN(
          const SpanningTrees tree,
          MinimumSpanningTrees(draw > 0 ? redrawn : points_, {}, context));
      const Matrix<int32_t>& edges = tree.edges;
      cross_edges_ += context.Sum(edges.rows(), [&](size_t e) {
        return sample_.CrossChance(edges(e, 0), edges(e, 1));
      });
      if (class_edges_.rows() > 0) {
        RETURN_IF_ERROR(context.SerialEach(edges.rows(), 8, [&](size_t e) {
          sample_.AddLabelChances(edges(e, 0), edges(e, 1),
                                  1 / static_cast<double>(draws), class_edges_);
        }));
      }
      model_terms += context.Sum(edges.rows(), [&](size_t e) {
        return ModelTerm(edges(e, 0), edges(e, 1));
      });
    }
    cross_edges_ /= static_cast<double>(draws);
    value_ =
        std::max(0.0, cross_edges_ + model_terms / static_cast<double>(draws)) /
        static_cast<double>(sample_.size());
    value_ = Combine(value_, model_.performance.brier,
                     static_cast<double>(sample_.size()));
    return context.status();
  }

  PooledSample sample_;
  Labels labels_;
  Matrix<double> points_;
  Posterior model_;
  bool viewed_ = false;  // Whether points_ is a ClassView.
  uint64_t seed_ = 0;
  Matrix<double> class_edges_;
  double cross_edges_ = 0;
  double value_ = 0;
};

// The lower bound for an overlap of s.
double LowerBound(double s, std::span<const size_t> sizes) {
  const double chance = 1 - 1 / static_cast<double>(sizes.size());
  return chance *
         (1 - std::sqrt(std::max(
                  0.0, 1 - std::clamp(s, 0.0, BlindOverlap(sizes)) / chance)));
}

// The error of always guessing the largest class.
double GuessingError(const PooledSample& sample) {
  return 1 - static_cast<double>(std::ranges::max(sample.class_sizes())) /
                 static_cast<double>(sample.size());
}

// Wilson's interval for a share of n, which has a width even at 0.
Interval ShareInterval(double share, double n, double z) {
  const double centre = share + z * z / (2 * n);
  const double reach =
      z * std::sqrt(share * (1 - share) / n + z * z / (4 * n * n));
  return {std::max(0.0, centre - reach) / (1 + z * z / n),
          (centre + reach) / (1 + z * z / n)};
}

absl::StatusOr<BayesErrorEstimate> TextbookBayesError(const Overlap& overlap,
                                                      bool interval,
                                                      Context& context) {
  const auto bounds = [&](double s) {
    const double upper = std::clamp(s, 0.0, GuessingError(overlap.sample()));
    const double lower =
        std::min(LowerBound(s, overlap.sample().class_sizes()), upper);
    return BayesErrorEstimate{(lower + upper) / 2, lower, upper};
  };
  BayesErrorEstimate estimate = bounds(overlap.value());
  if (!interval) return estimate;
  ASSIGN_OR_RETURN(const std::optional<Subsampled> spread,
                   overlap.Spread(false, context));
  if (const auto s = IntervalAround(overlap.value(), spread, context)) {
    estimate.interval = {bounds(s->lower).value, bounds(s->upper).value};
    estimate.drift = overlap.value() - spread->mean;
  }
  return estimate;
}

absl::StatusOr<BayesErrorEstimate> NoshadBayesError(const Overlap& overlap,
                                                    const Subsampling& plan,
                                                    bool interval,
                                                    Context& context) {
  ASSIGN_OR_RETURN(BayesErrorEstimate estimate,
                   TextbookBayesError(overlap, false, context));
  const auto statistic = [&](std::span<const uint32_t> rows) {
    return overlap.Ensemble(rows, context);
  };
  std::vector<uint32_t> all(plan.rows);
  std::iota(all.begin(), all.end(), 0);
  ASSIGN_OR_RETURN(const double raw, statistic(all));
  const Interval range{0, GuessingError(overlap.sample())};
  estimate.value = std::clamp(raw, range.lower, range.upper);
  if (!interval) return estimate;
  ASSIGN_OR_RETURN(const std::optional<Subsampled> spread,
                   Subsample(plan, statistic, context));
  estimate.interval = IntervalAround(estimate.value, spread, context, range);
  if (spread) estimate.drift = raw - spread->mean;
  return estimate;
}

// An overlap that fell as rows were added has further to fall. Takes its bias
// to go as the inverse fourth root of the rows.
double FallToCome(double overlap, const Subsampled& spread) {
  return std::max(0.0, spread.mean - overlap) /
         (std::pow(spread.share, -0.25) - 1);
}

absl::StatusOr<BayesErrorEstimate> AutoBayesError(const Overlap& overlap,
                                                  bool interval,
                                                  Context& context) {
  ASSIGN_OR_RETURN(const Performance best, overlap.BestClassifier(context));
  const Interval errors =
      ShareInterval(best.error, static_cast<double>(best.rows), 1.96);
  ASSIGN_OR_RETURN(const std::optional<Subsampled> spread,
                   overlap.Spread(false, context));
  const Interval s = spread ? *IntervalAround(overlap.value(), spread, context)
                            : Interval{0, 1};
  const std::span<const size_t> sizes = overlap.sample().class_sizes();
  const double guessing =
      std::min(ShareInterval(GuessingError(overlap.sample()),
                             static_cast<double>(overlap.sample().size()), 1.96)
                   .upper,
               1 - 1 / static_cast<double>(sizes.size()));
  // Whatever the tree says, the best error is no more than one that was
  // reached.
  const double lower = std::min(
      LowerBound(s.lower - (spread ? FallToCome(overlap.value(), *spread) : 0),
                 sizes),
      errors.lower);
  const double upper = std::min(std::max(s.upper, errors.upper), guessing);
  BayesErrorEstimate estimate{std::min(best.error, upper),
                              std::min(lower, upper), upper};
  estimate.classifier = best.name;
  if (spread) estimate.drift = overlap.value() - spread->mean;
  if (interval) estimate.interval = errors;
  return estimate;
}

}  // namespace

absl::StatusOr<DivergenceEstimate> HenzePenrose(
    const Points& x, const Points& y, const SeparabilityOptions& options,
    Context& context) {
  ASSIGN_OR_RETURN(const TwoSamples both, Stack(x, y, context));
  ASSIGN_OR_RETURN(Overlap overlap, Overlap::Measure(both.points, both.labels,
                                                     options, true, context));
  const double raw =
      1 - overlap.value() / BlindOverlap(overlap.sample().class_sizes());
  DivergenceEstimate estimate{
      overlap.sample().classes_coincide() ? 0 : std::max(raw, 0.0), raw,
      overlap.cross_edges()};
  if (options.interval) {
    ASSIGN_OR_RETURN(const std::optional<Subsampled> spread,
                     overlap.Spread(true, context));
    estimate.interval = IntervalAround(estimate.value, spread, context, {0, 1});
    if (spread) estimate.drift = raw - (1 - spread->mean);
  }
  estimate.chances = overlap.TakeChances();
  return estimate;
}

absl::StatusOr<BayesErrorEstimate> BayesError(
    const Points& x, const Labels& labels, const SeparabilityOptions& options,
    Context& context) {
  RETURN_IF_ERROR(CheckPoints(x, 4, context).status());
  RETURN_IF_ERROR(CheckLabels(x, labels));
  if (labels.classes < 2)
    return Invalid("labels: all are the same; at least two classes are needed");
  ASSIGN_OR_RETURN(Overlap overlap,
                   Overlap::Measure(x, labels, options, false, context));
  const auto estimator = options.estimator == SeparabilityEstimator::kAuto
                             ? AutoBayesError
                             : TextbookBayesError;
  ASSIGN_OR_RETURN(
      BayesErrorEstimate estimate,
      options.estimator == SeparabilityEstimator::kEnsemble
          ? NoshadBayesError(overlap, {x.size(), x.dimensions(), options.seed},
                             options.interval, context)
          : estimator(overlap, options.interval, context));
  estimate.cross_edges = overlap.cross_edges();
  estimate.class_edges = overlap.TakeClassEdges();
  return estimate;
}

absl::StatusOr<Matrix<double>> PairwiseBayesError(
    const Points& x, const Labels& labels, const SeparabilityOptions& options,
    const Context& context) {
  const size_t classes = labels.classes;
  if (classes > kMaxTabledClasses)
    return TooLarge("pairwise: is limited to ", kMaxTabledClasses,
                    " classes, and there are ", classes);
  const std::vector<std::vector<uint32_t>> members = labels.Members();
  Matrix<double> errors(classes, classes);
  std::ranges::fill(errors.values(), 0);
  RETURN_IF_ERROR(context.ParallelTry(classes * classes, [&](size_t cell) {
    const size_t a = cell / classes;
    const size_t b = cell % classes;
    if (a >= b) return absl::OkStatus();
    std::vector<uint32_t> rows = members[a];
    rows.insert(rows.end(), members[b].begin(), members[b].end());
    Labels two{std::vector<uint32_t>(members[a].size()), 2};
    two.of_row.resize(rows.size(), 1);
    Context own(&context);
    double error = NAN;  // For too few rows.
    if (rows.size() >= 4) {
      ASSIGN_OR_RETURN(
          const BayesErrorEstimate estimate,
          BayesError(Gather(x, rows), two,
                     {options.estimator, false, options.seed}, own));
      error = estimate.value;
    }
    errors(a, b) = errors(b, a) = error;
    return absl::OkStatus();
  }));
  return errors;
}

}  // namespace graphinfo
