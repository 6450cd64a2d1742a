#include "core/information/model_information.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

#include "core/base/order.h"
#include "core/base/special.h"
#include "core/information/canonical.h"
#include "core/information/class_view.h"
#include "core/information/entropy_sum.h"
#include "core/information/shuffles.h"

namespace graphinfo {
namespace {

constexpr size_t kMinRows = 100;
constexpr size_t kMaxVariateColumns = 120;

absl::StatusOr<std::optional<ModelInformation>> FromClassifier(
    const Points& x, const Labels& labels, uint64_t seed,
    const Context& context) {
  ASSIGN_OR_RETURN(const ClassModel model,
                   FitClasses(x, labels, seed, context));
  const Matrix<double>& chances = model.posterior.chances;
  if (chances.rows() == 0) return std::nullopt;
  const auto n = static_cast<double>(x.size());
  const std::vector<size_t> sizes = labels.Sizes();
  // A little doubt bounds the loss on a row that the model never expected.
  const double doubt = 2 / n;
  std::vector<double> gains(x.size());
  RETURN_IF_ERROR(context.ParallelEach(x.size(), 8, [&](size_t i) {
    const uint32_t label = labels.of_row[i];
    gains[i] = std::log(doubt + (1 - doubt) * chances(i, label) * n /
                                    static_cast<double>(sizes[label]));
  }));
  const double value =
      context.Sum(x.size(), [&](size_t i) { return gains[i]; }) / n;
  const auto mean = [gains = std::move(gains)](std::span<const uint32_t> rows) {
    double sum = 0;
    for (const uint32_t row : rows) sum += gains[row];
    return sum / static_cast<double>(rows.size());
  };
  return ModelInformation{value, 0.4 / std::sqrt(n),
                          model.posterior.performance.name, mean, x.size()};
}

// The mean error of half the log determinant of a Gaussian sample's covariance.
double LogVolumeBias(size_t n, size_t d) {
  double bias = 0;
  for (size_t j = 1; j <= d; ++j)
    bias += Digamma(static_cast<double>(n - j) / 2) -
            std::log(static_cast<double>(n - 1) / 2);
  return bias / 2;
}

// That of Gaussians with the correlations of the normal scores. It is a lower
// bound where one variable's scores are jointly Gaussian, as one column's are.
absl::StatusOr<ModelInformation> FromCorrelations(const Points& table,
                                                  const Variables& variables,
                                                  const Context& context) {
  ASSIGN_OR_RETURN(Matrix<double> owned, NormalScores(table, context));
  const auto information =
      [variables, &context](const Points& scores) -> absl::StatusOr<double> {
    double sum = 0;
    const std::vector<size_t> sets[] = {
        variables.GivenAndX(), variables.GivenAndY(),
        ColumnRange(0, variables.all()), variables.Given()};
    for (size_t s = 0; s < 4 && !sets[s].empty(); ++s) {
      ASSIGN_OR_RETURN(const Matrix<double> part,
                       SelectColumns(scores, sets[s], context));
      ASSIGN_OR_RETURN(const Mapped white, Whitening(part, context));
      sum += (s < 2 ? 1 : -1) *
             (white.log_volume - LogVolumeBias(scores.size(), sets[s].size()));
    }
    return sum;
  };
  ASSIGN_OR_RETURN(const double value, information(owned));
  const auto scores = std::make_shared<Matrix<double>>(std::move(owned));
  return ModelInformation{value, 0.5 / std::sqrt(table.size()),
                          "Gaussian copula",
                          [=](std::span<const uint32_t> rows) {
                            return information(Gather(*scores, rows));
                          },
                          table.size()};
}

absl::StatusOr<ModelInformation> FromEntropies(Matrix<double> table,
                                               const PairedSample& sample,
                                               double to_beat, int k,
                                               uint64_t seed,
                                               const Context& context) {
  const Variables& variables = sample.variables();
  const EntropySum::Term joint{"", ColumnRange(0, variables.all()), -1};
  ASSIGN_OR_RETURN(
      EntropySum sum,
      EntropySum::Fit(
          table,
          {joint,
           {sample.swapped() ? "y" : "x", variables.GivenAndX(), 1},
           {sample.swapped() ? "x" : "y", variables.GivenAndY(), 1}},
          {k}, seed, context));
  ModelInformation model{sum.total().value, 1 / std::sqrt(table.rows()),
                         sum.Describe(),    {},
                         table.rows(),      sum.total().bias_variance};

  // Structure that one variable's model missed, and the joint model found,
  // would pass for dependence.
  if (model.value > to_beat &&
      sum.term(1).misfit + sum.term(2).misfit > 3 * model.noise) {
    ASSIGN_OR_RETURN(const Shuffles shuffles,
                     Shuffles::Make(table, variables, 1, context));
    ASSIGN_OR_RETURN(const Matrix<double> apart,
                     shuffles.Apply(table, {seed, "apart"}, context));
    ASSIGN_OR_RETURN(const EntropySum unpaired,
                     EntropySum::Fit(apart, {joint}, {k}, seed, context));
    model.value =
        std::min(model.value, unpaired.term(0).value - sum.term(0).value);
  }
  const auto fit = std::make_shared<std::pair<EntropySum, Matrix<double>>>(
      std::move(sum), std::move(table));
  model.statistic = [fit, &context](std::span<const uint32_t> rows) {
    return fit->first.Raw(Gather(fit->second, rows), context);
  };
  return model;
}

// The neighbours' estimate on another view of the table, less what fitting
// that view's `parameters` adds. No view can hold more than the table does.
absl::StatusOr<ModelInformation> FromView(const Points& view,
                                          const Variables& variables, size_t k,
                                          size_t parameters, std::string name,
                                          const Context& context) {
  const auto n = static_cast<double>(view.size());
  // Even ranks blur sharp edges least. The nudges break ties in distance.
  ASSIGN_OR_RETURN(Matrix<double> owned, NormalScores(view, context));
  RETURN_IF_ERROR(
      context.ParallelEach(owned.values().size(), 8, [&](size_t cell) {
        double& value = owned.values()[cell];
        value = NormalCdf(value) +
                std::fmod(static_cast<double>(cell) * std::numbers::phi, 1.0) /
                    (4 * n);
      }));
  const auto ranks = std::make_shared<Matrix<double>>(std::move(owned));
  ASSIGN_OR_RETURN(const double value, Ksg(*ranks, variables, {k}, context));
  return ModelInformation{value - static_cast<double>(parameters) / (2 * n),
                          (k == 1 ? 2.5 : 1.5) / std::sqrt(n), std::move(name),
                          [=, &context](std::span<const uint32_t> rows) {
                            return Ksg(Gather(*ranks, rows), variables, {k},
                                       context);
                          },
                          view.size()};
}

absl::StatusOr<ModelInformation> FromVariates(const Points& table,
                                              const Variables& variables,
                                              size_t count, int k,
                                              const Context& context) {
  ASSIGN_OR_RETURN(const Matrix<double> variates,
                   CanonicalVariates(table, variables, count, context));
  return FromView(variates, {0, count, count}, k, count * variables.all(),
                  absl::StrCat("canonical variates: ", count), context);
}

// The copula is the less noisy, so it stands unless the entropies clearly
// differ.
absl::StatusOr<ModelInformation> FromDensities(Matrix<double> table,
                                               const PairedSample& sample,
                                               double to_beat, int k,
                                               uint64_t seed,
                                               const Context& context) {
  const Variables& variables = sample.variables();
  const absl::StatusOr<ModelInformation> copula =
      FromCorrelations(table, variables, context);
  const absl::StatusOr<ModelInformation> entropies =
      FromEntropies(std::move(table), sample, to_beat, k, seed, context);
  RETURN_IF_ERROR(context.status());
  if (!copula.ok() || !entropies.ok()) return copula.ok() ? copula : entropies;
  const double doubt =
      2 * entropies->noise *
      std::sqrt(std::max(1.0, static_cast<double>(variables.all()) / 6));
  const bool bound = std::min(variables.x, variables.y) == 1;
  const double gap = entropies->value - copula->value;
  return gap > doubt || (!bound && gap < -0.5 * copula->value - doubt)
             ? entropies
             : copula;
}

absl::StatusOr<std::optional<ModelInformation>> FromMeasurements(
    Matrix<double> table, const PairedSample& sample, double to_beat, int k,
    uint64_t seed, const Context& context) {
  const Variables& variables = sample.variables();
  // The errors of four entropies would not cancel.
  if (variables.given > 0) return FromCorrelations(table, variables, context);
  std::vector<absl::StatusOr<ModelInformation>> views;
  views.push_back(
      FromView(table, variables, 1, 0, "the nearest neighbour alone", context));
  for (const size_t count : {1, 2}) {
    if (count <= std::min(variables.x, variables.y) &&
        2 * count < variables.all() && variables.all() <= kMaxVariateColumns)
      views.push_back(FromVariates(table, variables, count, k, context));
  }
  absl::StatusOr<ModelInformation> best =
      FromDensities(std::move(table), sample, to_beat, k, seed, context);
  RETURN_IF_ERROR(context.status());
  double surest = best.ok() ? best->value : to_beat;
  for (const auto& view : views) {
    if (!view.ok() || view->value - view->noise < surest) continue;
    surest = view->value - view->noise;
    best = view;
  }
  return best;
}

}  // namespace

absl::StatusOr<std::optional<ModelInformation>> FitInformation(
    const PairedSample& sample, const Points& residuals, size_t stride,
    double to_beat, int k, uint64_t seed, const Context& context) {
  const Variables& variables = sample.variables();
  const size_t n = sample.size() / stride;
  // In a plane the neighbours miss only what is very sharp.
  const bool resolved =
      variables.all() == 2 && (sample.labels() || to_beat < std::log(n) / 8);
  if (resolved ||
      n < std::max(
              {kMinRows, 5 * variables.all(), 4 * static_cast<size_t>(k)}) ||
      (sample.labels() && variables.given > 0))
    return std::nullopt;

  ASSIGN_OR_RETURN(std::vector<uint32_t> rows,
                   RandomOrder(n, {seed, "model rows"}, context));
  for (uint32_t& row : rows) row *= stride;
  ASSIGN_OR_RETURN(Matrix<double> table, variables.given > 0
                                             ? Beside({residuals}, context)
                                             : sample.Measurements(context));
  ASSIGN_OR_RETURN(table, Gather(table, rows, context));
  absl::StatusOr<std::optional<ModelInformation>> model;
  if (sample.labels()) {
    ASSIGN_OR_RETURN(table,
                     SelectColumns(table, variables.GivenAndX(), context));
    RETURN_IF_ERROR(Standardize(table, context));
    model = FromClassifier(table, sample.labels()->Rows(rows), seed, context);
  } else {
    model =
        FromMeasurements(std::move(table), sample, to_beat, k, seed, context);
  }
  const bool no_fit = absl::IsFailedPrecondition(model.status());
  if (no_fit || (model.ok() && *model && !((*model)->value > to_beat)))
    return std::nullopt;
  return model;
}

}  // namespace graphinfo
