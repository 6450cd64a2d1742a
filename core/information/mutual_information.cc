#include "core/information/mutual_information.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/checks.h"
#include "core/base/order.h"
#include "core/information/gaussianize.h"
#include "core/information/ksg.h"
#include "core/information/model_information.h"
#include "core/information/paired_sample.h"
#include "core/information/persistence.h"
#include "core/information/shuffles.h"
#include "core/information/significance.h"
#include "core/information/unpaired_graphs.h"
#include "core/information/wiggles.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kMaxPermutations = 1'000'000;

// A table, and the estimate that its graph gives.
class GraphEstimation {
 public:
  GraphEstimation(Matrix<double> table, const Variables& variables,
                  KsgOptions scale, const DependenceOptions& options,
                  Context& context)
      : table_(std::move(table)),
        variables_(variables),
        ksg_(scale),
        options_(options),
        context_(context) {
    ksg_.k = options.k;
  }

  absl::StatusOr<DependenceEstimate> Run() {
    RETURN_IF_ERROR(CheckNeighborCount(table_, options_.k));
    if (options_.window) {
      ksg_.window = *options_.window;
    } else if (options_.IsSeries()) {
      ASSIGN_OR_RETURN(ksg_.window, PersistenceLag(table_, context_));
    }
    DependenceEstimate estimate{.window = static_cast<int>(ksg_.window)};
    ASSIGN_OR_RETURN(estimate.raw_value, Of(table_));
    if (options_.permutations > 0) {
      ASSIGN_OR_RETURN(estimate.p_value, PValue(estimate.raw_value));
    }
    if (!options_.interval) return estimate;
    const auto statistic = [&](std::span<const uint32_t> rows) {
      return Of(Gather(table_, rows));
    };
    ASSIGN_OR_RETURN(spread_, Subsample({table_.rows(), table_.columns(),
                                         options_.seed, ksg_.window},
                                        statistic, context_));
    if (spread_) estimate.drift = estimate.raw_value - spread_->mean;
    return estimate;
  }

  const std::optional<Subsampled>& spread() const { return spread_; }

 private:
  absl::StatusOr<double> Of(const Points& table) const {
    if (options_.estimator == DependenceEstimator::kGeometric)
      return GeometricInformation(table, variables_, options_.seed, context_);
    if (options_.estimator == DependenceEstimator::kCopulaRenyi)
      return CopulaInformation(table, variables_, options_.alpha, options_.k,
                               options_.seed, context_);
    return Ksg(table, variables_, ksg_, context_);
  }

  absl::StatusOr<double> PValue(double observed) const {
    ASSIGN_OR_RETURN(
        const Shuffles shuffles,
        Shuffles::Make(table_, variables_, 4 * ksg_.window + 1, context_));
    std::vector<double> null(options_.permutations);
    RETURN_IF_ERROR(context_.ParallelTry(null.size(), [&](size_t p) {
      ASSIGN_OR_RETURN(
          const Matrix<double> shuffled,
          shuffles.Apply(table_, {options_.seed, "shuffles", p}, context_));
      ASSIGN_OR_RETURN(null[p], Of(shuffled));
      return absl::OkStatus();
    }));
    // Equal counts, summed in another order, differ by rounding.
    const auto reached = std::ranges::count_if(
        null, [&](double value) { return value > observed - 1e-12; });
    return static_cast<double>(1 + reached) / (1 + options_.permutations);
  }

  Matrix<double> table_;
  Variables variables_;
  KsgOptions ksg_;
  const DependenceOptions& options_;
  Context& context_;
  std::optional<Subsampled> spread_;
};

Labels LabelsIn(const Points& classes) {
  Labels labels{{classes.row(0), classes.row(classes.size())}};
  labels.classes = std::ranges::max(labels.of_row) + 1;
  return labels;
}

DependenceEstimate Finish(DependenceEstimate estimate,
                          const std::optional<Subsampled>& spread,
                          const std::optional<Labels>& labels,
                          const DependenceOptions& options, Context& context) {
  double highest =
      options.estimator == DependenceEstimator::kGeometric ? 1 : kInfinity;
  // The classes' entropy in this sample caps the estimate, but not the truth.
  estimate.value =
      std::clamp(estimate.raw_value, 0.0, labels ? labels->Entropy() : highest);
  if (labels) highest = std::log(labels->classes);
  if (options.interval)
    estimate.interval =
        IntervalAround(estimate.value, spread, context, {0, highest});
  return estimate;
}

// For a value that is known exactly.
DependenceEstimate Exactly(double value, const DependenceOptions& options) {
  DependenceEstimate estimate{value, value};
  if (options.interval) estimate.interval = {value, value};
  if (options.permutations > 0)
    estimate.p_value = value == 0 ? 1 : 1.0 / (1 + options.permutations);
  return estimate;
}

absl::StatusOr<DependenceEstimate> AsGiven(const Points& x, const Target& y,
                                           const Points& given,
                                           const DependenceOptions& options,
                                           Context& context) {
  ASSIGN_OR_RETURN(Matrix<double> table, Beside({given, x, y.values}, context));
  const size_t d = table.columns();
  KsgOptions scale;
  if (y.is_class) {
    ASSIGN_OR_RETURN(const double magnitude, CheckPoints(table, 1, context));
    scale.apart = 3 * magnitude;
    RETURN_IF_ERROR(context.ParallelEach(
        table.rows(), 1, [&](size_t i) { table(i, d - 1) *= 4 * magnitude; }));
  }
  if (!options.IsSeries() && (options.interval || options.permutations > 0)) {
    ASSIGN_OR_RETURN(table, InHashedOrder(table, context));
  }
  GraphEstimation graph(
      std::move(table),
      {given.dimensions(), x.dimensions(), y.values.dimensions()}, scale,
      options, context);
  ASSIGN_OR_RETURN(const DependenceEstimate estimate, graph.Run());
  return Finish(estimate, graph.spread(),
                y.is_class ? std::optional(LabelsIn(y.values)) : std::nullopt,
                options, context);
}

// Adds what a model sees beyond the neighbours, less what chance would add.
absl::Status Correct(const PairedSample& sample, const Points& residuals,
                     const DependenceOptions& options,
                     DependenceEstimate& estimate,
                     std::optional<Subsampled>& spread,
                     const Context& context) {
  estimate.bias_correction = 0;
  ASSIGN_OR_RETURN(
      const std::optional<ModelInformation> model,
      FitInformation(sample, residuals, estimate.window + 1, estimate.raw_value,
                     options.k, options.seed, context));
  if (!model) return absl::OkStatus();
  const double gap = model->value - estimate.raw_value;
  const double trust = Trust(gap, model->noise);
  if (trust == 0) return absl::OkStatus();
  estimate.raw_value += * estimate.bias_correction = trust * gap;
  estimate.reference = model->reference;
  if (!spread) return absl::OkStatus();
  ASSIGN_OR_RETURN(
      const std::optional<Subsampled> own,
      Subsample({model->rows, sample.variables().all(), options.seed},
                model->statistic, context));
  if (own)
    spread->variance = std::lerp(spread->variance,
                                 own->variance + model->added_variance, trust);
  return absl::OkStatus();
}

absl::StatusOr<DependenceEstimate> Prepared(const Points& x, const Target& y,
                                            const Points& given,
                                            const DependenceOptions& options,
                                            Context& context) {
  ASSIGN_OR_RETURN(const PairedSample sample,
                   PairedSample::Make(x, y.values, given,
                                      {y.is_class, options.drop_copies,
                                       options.IsSeries(), options.seed},
                                      context));
  const bool geometric = options.estimator == DependenceEstimator::kGeometric;
  if (sample.variables().x == 0 || sample.variables().y == 0) {
    context.Warn(
        "constant",
        absl::StrCat((sample.variables().x == 0) != sample.swapped()
                         ? x.name()
                         : y.values.name(),
                     given.dimensions() > 0 ? " is constant once given is known"
                                            : " is constant",
                     ", so it shares no information"));
    return Exactly(0, options);
  }
  if (!sample.shared_column().empty()) {
    context.Warn(
        "exact_relation",
        absl::StrCat(sample.shared_column(),
                     " is continuous and a function of the other variable, so "
                     "the information is the greatest possible"));
    return Exactly(geometric ? 1 : kInfinity, options);
  }
  ASSIGN_OR_RETURN(Matrix<double> scores, sample.Scores(context));
  ASSIGN_OR_RETURN(const Matrix<double> propensities,
                   sample.Propensities(scores, context));
  Variables variables = sample.variables();
  const Matrix<double> residuals =
      variables.given > 0 ? scores.Copy() : Matrix<double>();
  if (propensities.columns() > 0) {
    ASSIGN_OR_RETURN(scores, Beside({propensities, scores}, context));
    variables.given += propensities.columns();
  }
  if (variables.all() == 2 && !sample.labels() && !options.IsSeries() &&
      options.estimator == DependenceEstimator::kAuto)
    RETURN_IF_ERROR(NarrowToWiggles(sample, scores, options.k, context));
  GraphEstimation graph(std::move(scores), variables, sample.Scale(), options,
                        context);
  ASSIGN_OR_RETURN(DependenceEstimate estimate, graph.Run());
  std::optional<Subsampled> spread = graph.spread();
  if (options.estimator != DependenceEstimator::kAuto)
    return Finish(estimate, spread, std::nullopt, options, context);
  RETURN_IF_ERROR(
      Correct(sample, residuals, options, estimate, spread, context));
  return Finish(estimate, spread, sample.labels(), options, context);
}

void WarnOfSlowRows(const Points& x, const Target& y, Context& context) {
  context.Warn(
      "time_series",
      absl::StrCat(x.name(), " and ", y.values.name(),
                   " both change slowly from row to row, which was taken for "
                   "dependence; if the rows are in order of time, set "
                   "time_series"));
}

// Classes that come one after another persist throughout, and so does their
// effect on x. Only what is left of x tells how long it remembers.
absl::StatusOr<int> LagWithinClasses(const Points& x, const Labels& labels,
                                     const Context& context) {
  ASSIGN_OR_RETURN(Matrix<double> scores, NormalScores(x, context));
  for (const std::vector<uint32_t>& rows : labels.Members()) {
    for (size_t j = 0; j < x.dimensions(); ++j) {
      const double sum = context.Sum(
          rows.size(), [&](size_t i) { return scores(rows[i], j); });
      for (const uint32_t row : rows)
        scores(row, j) -= sum / static_cast<double>(rows.size());
    }
  }
  return PersistenceLag(scores, context);
}

// Rows that resemble the last are a time series, or a curve in its own order.
// Where they soon forget themselves or walk at random, or the two readings
// agree, it is safe to choose.
absl::StatusOr<DependenceEstimate> OfSlowRows(const Points& x, const Target& y,
                                              const Points& given,
                                              DependenceOptions options,
                                              Context& context) {
  options.time_series = true;
  ASSIGN_OR_RETURN(DependenceEstimate series,
                   MutualInformation(x, y, given, options, context));
  options.time_series = false;
  ASSIGN_OR_RETURN(DependenceEstimate plain,
                   MutualInformation(x, y, given, options, context));
  // Memory can only raise the plain reading. The other rises where its window
  // holds most of a row's true neighbours, as in a sweep of a setting.
  if (series.value > 1.1 * plain.value + 0.05) return plain;
  if (std::cmp_less(10 * series.window, x.size()) || Diffuses(x) ||
      (!y.is_class && Diffuses(y.values))) {
    context.Warn("time_series",
                 "the rows change slowly, and were read as a time series");
    return series;
  }
  if (series.value >= 0.7 * plain.value - 0.01 &&
      series.p_value.value_or(0) <= std::max(0.05, plain.p_value.value_or(0)))
    return plain;
  if (!y.is_class && Wanders(x) && Wanders(y.values))
    return Invalid(
        x.name(),
        " and y both change slowly from row to row, and seem dependent only if "
        "that is no drift in time; set time_series to true if the rows are in "
        "order of time, or else to false");
  WarnOfSlowRows(x, y, context);
  return plain;
}

}  // namespace

absl::Status CheckDependence(const Points& x, const Target& y,
                             const Points& given,
                             const DependenceOptions& options,
                             const Context& context) {
  RETURN_IF_ERROR(CheckPoints(x, 4, context).status());
  RETURN_IF_ERROR(CheckObservations(x, y.values, context));
  if (y.is_class) RETURN_IF_ERROR(CheckLabels(x, LabelsIn(y.values)));
  if (given.dimensions() > 0)
    RETURN_IF_ERROR(CheckObservations(x, given, context));
  RETURN_IF_ERROR(CheckNeighborCount(x, options.k));
  RETURN_IF_ERROR(
      CheckBetween("permutations", options.permutations, 0, kMaxPermutations));
  if (options.window)
    RETURN_IF_ERROR(CheckBetween("window", *options.window, 0,
                                 static_cast<int64_t>(x.size() / 5)));
  if (options.estimator == DependenceEstimator::kAuto ||
      options.estimator == DependenceEstimator::kKsg)
    return absl::OkStatus();
  if (given.dimensions() > 0)
    return Invalid(given.name(), ": needs the estimator auto or ksg");
  if (options.IsSeries())
    return Invalid("time_series: needs the estimator auto or ksg");
  return absl::OkStatus();
}

absl::StatusOr<DependenceEstimate> MutualInformation(
    const Points& x, const Target& y, const Points& given,
    const DependenceOptions& options, Context& context) {
  RETURN_IF_ERROR(CheckDependence(x, y, given, options, context));
  const auto slow = [](const Points& own) {
    return Wanders(own) || Remembers(own);
  };
  if (!options.time_series.has_value() && !options.window &&
      (y.is_class ? RunsOf(y.values) != Runs::kShort && Remembers(x)
                  : slow(x) && slow(y.values))) {
    // As a series, short sorted classes would have no neighbours of their own.
    const bool brief = y.is_class && RunsOf(y.values) == Runs::kSorted &&
                       x.size() < 100 * LabelsIn(y.values).classes;
    if (options.estimator == DependenceEstimator::kAuto && !brief)
      return OfSlowRows(x, y, given, options, context);
    WarnOfSlowRows(x, y, context);
  }
  if (options.IsSeries() && !options.window && y.is_class &&
      RunsOf(y.values) == Runs::kSorted) {
    DependenceOptions windowed = options;
    ASSIGN_OR_RETURN(windowed.window,
                     LagWithinClasses(x, LabelsIn(y.values), context));
    return MutualInformation(x, y, given, windowed, context);
  }
  const auto estimator =
      options.estimator == DependenceEstimator::kKsg ? AsGiven : Prepared;
  return estimator(x, y, given.dimensions() > 0 ? given : NoColumns(x), options,
                   context);
}

}  // namespace graphinfo
