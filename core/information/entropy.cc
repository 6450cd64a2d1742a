#include "core/information/entropy.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "core/base/checks.h"
#include "core/information/ball_entropy.h"
#include "core/information/order_gap.h"
#include "core/information/reference.h"
#include "core/information/ties.h"
#include "core/information/unround.h"

namespace graphinfo {
namespace {

using Statistic = absl::FunctionRef<absl::StatusOr<double>(const Points&)>;

// The first `count` columns of x.
absl::StatusOr<Matrix<double>> LeadingColumns(const Points& x, size_t count,
                                              const Context& context) {
  Matrix<double> part(x.size(), count);
  RETURN_IF_ERROR(context.ParallelEach(x.size(), count, [&](size_t i) {
    std::copy_n(x.row(i), count, part.row(i));
  }));
  return part;
}

// The chosen columns of `given`, then all of x.
absl::StatusOr<Matrix<double>> Beside(const Points& given,
                                      std::span<const size_t> columns,
                                      const Points& x, const Context& context) {
  Matrix<double> joint(x.size(), columns.size() + x.dimensions());
  RETURN_IF_ERROR(
      context.ParallelEach(x.size(), joint.columns(), [&](size_t i) {
        for (size_t j = 0; j < columns.size(); ++j)
          joint(i, j) = given(i, columns[j]);
        std::copy_n(x.row(i), x.dimensions(), joint.row(i) + columns.size());
      }));
  return joint;
}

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

  absl::StatusOr<double> Difference(const Points& joint, Statistic of_joint,
                                    Statistic of_given) const {
    ASSIGN_OR_RETURN(const double entropy, of_joint(joint));
    if (conditions_.empty()) return entropy;
    ASSIGN_OR_RETURN(const Matrix<double> given,
                     LeadingColumns(joint, conditions_.size(), context_));
    ASSIGN_OR_RETURN(const double known, of_given(given));
    return entropy - known;
  }

  absl::Status AddInterval(const Points& joint, Statistic of_joint,
                           Statistic of_given, double added_variance,
                           EntropyEstimate& estimate) {
    if (!options_.interval) return absl::OkStatus();
    const auto statistic = [&](std::span<const uint32_t> rows) {
      return Difference(Gather(joint, rows), of_joint, of_given);
    };
    ASSIGN_OR_RETURN(std::optional<double> variance,
                     SamplingVariance(joint.size(), joint.dimensions(),
                                      statistic, options_.seed, context_));
    if (variance) *variance += added_variance;
    estimate.interval = IntervalAround(estimate.value, variance, context_);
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
    ASSIGN_OR_RETURN(Matrix<double> joint,
                     Beside(given_, conditions_, x_, context_));
    if (options_.interval) {
      ASSIGN_OR_RETURN(const Ties ties, FindTies(joint, context_));
      ASSIGN_OR_RETURN(joint,
                       ShuffledRows(joint, ties, options_.seed, context_));
    }
    const auto entropy = [&](const Points& rows) { return Textbook(rows); };
    EntropyEstimate estimate;
    ASSIGN_OR_RETURN(estimate.value, Difference(joint, entropy, entropy));
    if (!std::isfinite(estimate.value)) {
      return Invalid(
          x_.name(),
          ": repeated rows put neighbours at distance 0, where this estimator "
          "is "
          "undefined; the estimator \"auto\" allows for rounding and copies");
    }
    RETURN_IF_ERROR(AddInterval(joint, entropy, entropy, 0, estimate));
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

  // Dithering a label gives it sharp edges, which blur in many dimensions and
  // leave its conditional entropy far too high.
  absl::Status CheckNotLabels() const {
    constexpr size_t kMaxLabels = 20;
    if (conditions_.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Ties ties, FindTies(x_, context_));
    if (ties.groups() > kMaxLabels || 2 * ties.groups() > x_.size())
      return absl::OkStatus();
    return Invalid(x_.name(), ": takes only ", ties.groups(),
                   " values; conditional entropy is for measurements, and "
                   "BayesError says how well labels can be predicted");
  }

  absl::StatusOr<EntropyEstimate> Automatic() {
    RETURN_IF_ERROR(CheckNotLabels());
    ASSIGN_OR_RETURN(Matrix<double> joint,
                     Beside(given_, conditions_, x_, context_));
    RETURN_IF_ERROR(CheckEnoughRows(joint.rows(), joint.columns()));
    ASSIGN_OR_RETURN(Ties ties, FindTies(joint, context_));
    ASSIGN_OR_RETURN(const std::optional<size_t> dependent,
                     FindDependentColumn(joint, ties, context_));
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
    ASSIGN_OR_RETURN(const bool copies, RepeatsAreCopies(ties, context_));
    for (size_t j = 0; j < x_.dimensions(); ++j) {
      const Levels& levels = ties.columns[conditions_.size() + j];
      if (const auto atom =
              FindAtom(levels, copies ? ties.groups() : x_.size())) {
        return NoDensity(
            j, absl::StrCat("is exactly ", levels.values[*atom], " in ",
                            levels.counts[*atom], " rows"));
      }
    }
    ASSIGN_OR_RETURN(joint, Unrounded(ties, copies, options_.seed, context_));
    ties = {};
    RETURN_IF_ERROR(CheckEnoughRows(joint.rows(), joint.columns()));
    return Calibrated(joint);
  }

  absl::StatusOr<EntropyEstimate> Calibrated(const Points& joint) {
    EntropyEstimate estimate{.bias_correction = 0, .misfit = 0};
    double variance = 0;
    // Adds the entropy of `rows` with a sign, and returns its reference.
    const auto add = [&](const Points& rows,
                         double sign) -> absl::StatusOr<Reference> {
      ASSIGN_OR_RETURN(
          Reference reference,
          Reference::Choose(rows, options_.neighbors, options_.seed, context_));
      ASSIGN_OR_RETURN(const Reference::Calibrated term,
                       reference.Entropy(rows, context_));
      estimate.value += sign * term.value;
      *estimate.bias_correction -= sign * term.bias;
      *estimate.misfit += sign * term.misfit;
      absl::StrAppend(&estimate.reference,
                      sign > 0 ? "" : "; for given: ", reference.Describe());
      variance += term.bias_variance;
      return reference;
    };
    ASSIGN_OR_RETURN(const Reference of_joint, add(joint, 1));
    Reference of_given;
    if (!conditions_.empty()) {
      ASSIGN_OR_RETURN(const Matrix<double> given,
                       LeadingColumns(joint, conditions_.size(), context_));
      ASSIGN_OR_RETURN(of_given, add(given, -1));
    }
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
          ASSIGN_OR_RETURN(const double shannon,
                           of_joint.RawEntropy(rows, context_));
          return of_order(rows, shannon);
        },
        [&](const Points& rows) { return of_given.RawEntropy(rows, context_); },
        variance, estimate));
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
      Estimation(x, given, options, context).Run();
  if (absl::IsFailedPrecondition(estimate.status())) {
    return Invalid(x.name(),
                   ": the rows span too many orders of magnitude, or lie too "
                   "near a curve, for a density to be "
                   "measured; look for outliers and no-data markers");
  }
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
  return Estimate(x, Points(nullptr, x.size(), 0), options, context);
}

absl::StatusOr<EntropyEstimate> ConditionalEntropy(
    const Points& x, const Points& given, const EntropyOptions& options,
    Context& context) {
  if (options.kind != EntropyKind::kShannon)
    return Invalid(given.name(),
                   ": only Shannon entropy has a conditional form");
  if (given.size() != x.size()) {
    return Invalid(given.name(), ": has ", given.size(), " rows, but ",
                   x.name(), " has ", x.size(),
                   "; both must describe the same observations");
  }
  RETURN_IF_ERROR(CheckPoints(given, 2, context).status());
  return Estimate(x, given, options, context);
}

}  // namespace graphinfo
