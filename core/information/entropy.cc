#include "core/information/entropy.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "core/base/checks.h"
#include "core/base/columns.h"
#include "core/base/order.h"
#include "core/information/ball_entropy.h"
#include "core/information/entropy_sum.h"
#include "core/information/exact_relations.h"
#include "core/information/mutual_information.h"
#include "core/information/order_gap.h"
#include "core/information/replicates.h"
#include "core/information/significance.h"
#include "core/information/ties.h"
#include "core/information/unround.h"

namespace graphinfo {
namespace {

using Statistic = absl::FunctionRef<absl::StatusOr<double>(const Points&)>;

bool IsConstant(const Points& x, size_t column) {
  size_t i = 1;
  while (i < x.size() && x(i, column) == x(0, column)) ++i;
  return i == x.size();
}

// H(x | given) as H(given, x) - H(given). Without `given`, it has no columns.
class Estimation {
 public:
  Estimation(const Points& x, const Points& given,
             const EntropyOptions& options, Context& context)
      : x_(x),
        given_(given),
        options_(options),
        alpha_(options.kind == EntropyKind::kShannon ? 1 : options.alpha),
        context_(context) {
    for (size_t j = 0; j < given.dimensions(); ++j) {
      if (!IsConstant(given, j)) conditions_.push_back(j);
    }
  }

  // The Renyi entropy.
  absl::StatusOr<EntropyEstimate> Run() {
    for (size_t j = 0; j < x_.dimensions(); ++j) {
      if (IsConstant(x_, j)) return NoDensity(j, "is constant");
    }
    return options_.estimator == EntropyEstimator::kAuto ? Automatic()
                                                         : AsGiven();
  }

 private:
  EntropyEstimate NoDensity(size_t column, const std::string& cause) {
    context_.Warn(
        "no_density",
        absl::StrCat(x_.name(), ": ", ColumnName(x_, column), " ", cause,
                     ", so the data has no density and its entropy is the "
                     "least possible"));
    return {.value = -std::numeric_limits<double>::infinity()};
  }

  // The telling columns of `given`, then x.
  absl::StatusOr<Matrix<double>> Joint() const {
    ASSIGN_OR_RETURN(const Matrix<double> given,
                     SelectColumns(given_, conditions_, context_));
    return Beside({given, x_}, context_);
  }

  absl::Status AddInterval(const Points& joint, Statistic of_rows,
                           double added_variance, EntropyEstimate& estimate) {
    if (!options_.interval) return absl::OkStatus();
    const auto statistic = [&](std::span<const uint32_t> rows) {
      return of_rows(Gather(joint, rows));
    };
    ASSIGN_OR_RETURN(
        std::optional<Subsampled> spread,
        Subsample({joint.size(), joint.dimensions(), options_.seed}, statistic,
                  context_));
    if (spread) spread->variance += added_variance;
    estimate.interval = IntervalAround(estimate.value, spread, context_);
    return absl::OkStatus();
  }

  absl::StatusOr<double> Textbook(const Points& x) const {
    if (options_.estimator == EntropyEstimator::kMst)
      return TreeEntropy(x, alpha_, context_);
    const auto estimator = options_.estimator == EntropyEstimator::kKnnGraph
                               ? NeighborGraphEntropy
                               : KthNeighborEntropy;
    return estimator(x, alpha_, options_.neighbors, context_);
  }

  absl::StatusOr<EntropyEstimate> AsGiven() {
    ASSIGN_OR_RETURN(Matrix<double> joint, Joint());
    if (options_.interval) {
      ASSIGN_OR_RETURN(joint, InHashedOrder(joint, context_));
    }
    const auto entropy = [&](const Points& rows) -> absl::StatusOr<double> {
      ASSIGN_OR_RETURN(const double all, Textbook(rows));
      if (conditions_.empty()) return all;
      ASSIGN_OR_RETURN(
          const Matrix<double> given,
          SelectColumns(rows, ColumnRange(0, conditions_.size()), context_));
      ASSIGN_OR_RETURN(const double known, Textbook(given));
      return all - known;
    };
    EntropyEstimate estimate;
    ASSIGN_OR_RETURN(estimate.value, entropy(joint));
    if (!std::isfinite(estimate.value)) {
      return Invalid(x_.name(),
                     ": repeated rows put neighbours at distance 0, where this "
                     "estimator is undefined; the estimator \"auto\" allows "
                     "for rounding and copies");
    }
    RETURN_IF_ERROR(AddInterval(joint, entropy, 0, estimate));
    return estimate;
  }

  absl::Status CheckEnoughRows(size_t rows, size_t columns) const {
    if (rows > std::max<size_t>(columns + 1, options_.neighbors.k))
      return absl::OkStatus();
    return Invalid(
        x_.name(), ": has ", rows, rows < x_.size() ? " distinct" : "",
        " rows and ", columns,
        " columns; entropy needs more rows than columns + 1, and than k");
  }

  // Dithering a label gives it sharp edges, which blur in many dimensions. So
  // for x of few values, this is H(x) - I(x; given).
  absl::StatusOr<std::optional<EntropyEstimate>> OfLabels() {
    constexpr size_t kMaxLabels = 20;
    if (conditions_.empty()) return std::nullopt;
    ASSIGN_OR_RETURN(const Ties ties, FindTies(x_, context_));
    if (ties.groups() > kMaxLabels || 2 * ties.groups() > x_.size())
      return std::nullopt;
    const Labels labels = ties.Classes();
    const Matrix<double> classes = labels.AsColumn();
    ASSIGN_OR_RETURN(const DependenceEstimate shared,
                     MutualInformation(given_, {classes, true}, NoColumns(x_),
                                       {.k = options_.neighbors.k,
                                        .interval = options_.interval,
                                        .seed = options_.seed},
                                       context_));
    context_.Warn(
        "discrete",
        absl::StrCat(
            x_.name(), " takes only ", labels.classes,
            " values, so this is the entropy of classes, not of a density"));
    const double entropy = labels.Entropy();
    EntropyEstimate estimate{.value = std::max(0.0, entropy - shared.value),
                             .reference = shared.reference};
    if (shared.bias_correction)
      estimate.bias_correction = 0 - *shared.bias_correction;
    if (const auto& interval = shared.interval)
      estimate.interval =
          Interval{entropy - interval->upper, entropy - interval->lower}.Within(
              0, entropy);
    return estimate;
  }

  absl::StatusOr<EntropyEstimate> Automatic() {
    ASSIGN_OR_RETURN(const std::optional<EntropyEstimate> of_labels,
                     OfLabels());
    if (of_labels) return *of_labels;
    ASSIGN_OR_RETURN(Matrix<double> joint, Joint());
    RETURN_IF_ERROR(CheckEnoughRows(joint.rows(), joint.columns()));
    ASSIGN_OR_RETURN(Ties ties, FindTies(joint, context_));
    ASSIGN_OR_RETURN(const std::optional<size_t> dependent,
                     FindDependentColumn(joint, context_));
    if (dependent && *dependent >= conditions_.size()) {
      return NoDensity(*dependent - conditions_.size(),
                       "is a linear function of other columns");
    }
    if (dependent) {  // That condition says nothing new.
      conditions_.erase(conditions_.begin() +
                        static_cast<ptrdiff_t>(*dependent));
      joint = {};
      ties = {};
      return Automatic();
    }
    RETURN_IF_ERROR(DropReplicates(ties, {}, options_.seed, context_));
    ASSIGN_OR_RETURN(Thinning thinning, FindThinning(ties, context_));
    const bool copies = thinning.atom_size > 1;
    // An atom too light to be named has no density either.
    if (copies) thinning.atom_size = kMaxRows;
    for (size_t j = 0; j < x_.dimensions(); ++j) {
      const Levels& levels = ties.columns[conditions_.size() + j];
      if (const auto atom =
              FindAtom(levels, copies ? ties.groups() : x_.size())) {
        return NoDensity(
            j, absl::StrCat("is exactly ", levels.values[*atom], " in ",
                            levels.counts[*atom], " rows"));
      }
    }
    ASSIGN_OR_RETURN(const std::vector<uint32_t> rows,
                     RandomRows(ties, thinning, options_.seed, context_));
    ASSIGN_OR_RETURN(const std::optional<size_t> curve,
                     FindCurve(Gather(joint, std::span(rows).first(std::min(
                                                 rows.size(), kRelationRows))),
                               conditions_.size(), context_));
    if (curve)
      return NoDensity(*curve - conditions_.size(),
                       "is a smooth function of another column");
    for (size_t j = 0; j < x_.dimensions(); ++j) {
      if (Unevened(ties.columns[conditions_.size() + j],
                   {options_.seed, "uneven", j})) {
        context_.Warn("even_steps",
                      absl::StrCat(x_.name(), ": ", ColumnName(x_, j),
                                   " goes in even steps, so it is no random "
                                   "sample; it was read as uniform"));
      }
    }
    const bool categories = std::any_of(
        ties.columns.begin(), ties.columns.begin() + std::ssize(conditions_),
        [&](const Levels& levels) { return 3 * levels.size() <= rows.size(); });
    ASSIGN_OR_RETURN(joint,
                     Dithered(ties.columns, rows, options_.seed, context_));
    WarnOfCopies(rows.size(), ties.order.size(), context_);
    WarnOfRounding(ties.columns, rows.size(), context_);
    ties = {};
    RETURN_IF_ERROR(CheckEnoughRows(joint.rows(), joint.columns()));
    ASSIGN_OR_RETURN(EntropyEstimate estimate, Calibrated(joint));
    if (categories) RETURN_IF_ERROR(LowerByInformation(estimate));
    return estimate;
  }

  // Dithering blurs the categories of `given` too, which leaves the estimate
  // high. So does H(x) - I(x; given), but less often.
  absl::Status LowerByInformation(EntropyEstimate& estimate) const {
    Context quiet(&context_);
    EntropyOptions bare = options_;
    bare.interval = false;
    ASSIGN_OR_RETURN(const EntropyEstimate alone, Entropy(x_, bare, quiet));
    ASSIGN_OR_RETURN(const Ties ties, FindTies(given_, quiet));
    const bool classes = 3 * ties.groups() <= x_.size();
    const Matrix<double> column = ties.Classes().AsColumn();
    ASSIGN_OR_RETURN(const DependenceEstimate shared,
                     MutualInformation(x_, {classes ? column : given_, classes},
                                       NoColumns(x_),
                                       {.k = options_.neighbors.k,
                                        .interval = false,
                                        .seed = options_.seed},
                                       quiet));
    const double gap = estimate.value - (alone.value - shared.value);
    if (!std::isfinite(gap) || gap < 0) return absl::OkStatus();
    const double fall = gap * Trust(gap, 1 / std::sqrt(x_.size()));
    estimate.value -= fall;
    *estimate.bias_correction -= fall;
    if (auto& interval = estimate.interval)
      interval = {interval->lower - fall, interval->upper - fall};
    return absl::OkStatus();
  }

  absl::StatusOr<EntropyEstimate> Calibrated(const Points& joint) {
    ASSIGN_OR_RETURN(
        const EntropySum sum,
        EntropySum::Fit(joint,
                        {{"", ColumnRange(0, joint.dimensions()), 1},
                         {"given", ColumnRange(0, conditions_.size()), -1}},
                        options_.neighbors, options_.seed, context_));
    EntropyEstimate estimate{.value = sum.total().value,
                             .reference = sum.Describe(),
                             .bias_correction = 0 - sum.total().bias,
                             .misfit = sum.total().misfit};
    std::optional<OrderGap> gap;
    if (alpha_ != 1) {
      ASSIGN_OR_RETURN(gap, OrderGap::Calibrate(
                                joint.size(), joint.dimensions(), alpha_,
                                options_.neighbors, options_.seed, context_));
    }
    const auto of_order = [&](const Points& rows,
                              double shannon) -> absl::StatusOr<double> {
      ASSIGN_OR_RETURN(const double more, gap ? gap->Of(rows, context_) : 0.0);
      return shannon + more;
    };
    ASSIGN_OR_RETURN(estimate.value, of_order(joint, estimate.value));
    if (!std::isfinite(estimate.value)) return TooFlat();
    RETURN_IF_ERROR(AddInterval(
        joint,
        [&](const Points& rows) -> absl::StatusOr<double> {
          ASSIGN_OR_RETURN(const double shannon, sum.Raw(rows, context_));
          return of_order(rows, shannon);
        },
        sum.total().bias_variance, estimate));
    return estimate;
  }

  const Points& x_;
  const Points& given_;
  const EntropyOptions& options_;
  double alpha_;
  Context& context_;
  std::vector<size_t>
      conditions_;  // The columns of `given` that tell something.
};

absl::StatusOr<EntropyEstimate> Estimate(const Points& x, const Points& given,
                                         const EntropyOptions& options,
                                         Context& context) {
  RETURN_IF_ERROR(CheckPoints(x, 2, context).status());
  if (options.kind != EntropyKind::kShannon)
    RETURN_IF_ERROR(CheckFinite("alpha", options.alpha, 0));
  if (options.estimator != EntropyEstimator::kMst) {
    RETURN_IF_ERROR(CheckNeighborCount(x, options.neighbors.k));
  } else if (options.neighbors.norm != Norm::kEuclidean) {
    return Invalid("norm: the mst estimator needs the Euclidean norm");
  }
  absl::StatusOr<EntropyEstimate> estimate =
      ExplainFlatness(x, Estimation(x, given, options, context).Run());
  RETURN_IF_ERROR(estimate.status());
  const double s = 1 - options.alpha;
  if (options.kind != EntropyKind::kTsallis || s == 0) return estimate;
  const auto tsallis = [s](double renyi) { return std::expm1(s * renyi) / s; };
  estimate->value = tsallis(estimate->value);
  if (auto& interval = estimate->interval)
    interval = {tsallis(interval->lower), tsallis(interval->upper)};
  return estimate;
}

}  // namespace

absl::StatusOr<EntropyEstimate> Entropy(const Points& x,
                                        const EntropyOptions& options,
                                        Context& context) {
  return Estimate(x, NoColumns(x), options, context);
}

absl::StatusOr<EntropyEstimate> ConditionalEntropy(
    const Points& x, const Points& given, const EntropyOptions& options,
    Context& context) {
  if (options.kind != EntropyKind::kShannon)
    return Invalid(given.name(),
                   ": only Shannon entropy has a conditional form");
  RETURN_IF_ERROR(CheckObservations(x, given, context));
  return Estimate(x, given, options, context);
}

}  // namespace graphinfo
