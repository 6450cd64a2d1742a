#include "core/information/fisher.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/base/checks.h"
#include "core/information/ties.h"
#include "core/linalg/dense.h"

namespace graphinfo {
namespace {

constexpr size_t kMinRows = 20;
constexpr double kMaxDivergence = 0.95;

// Of unit Gaussians `gap` apart, the first with share p: 1 - E_f g / (p f + q
// g).
double GaussianDivergence(double gap, double p) {
  constexpr double kStep = 0.125;
  double overlap = 0;
  for (int i = -64; i <= 64; ++i) {
    const double z = i * kStep;
    overlap +=
        std::exp(-z * z / 2) / (p * std::exp(gap * (gap / 2 - z)) + 1 - p);
  }
  return 1 - overlap * kStep / std::sqrt(2 * std::numbers::pi);
}

// The inverse, squared. Linear below 0, so that noise averages out.
double SquaredGap(double divergence, double p) {
  if (divergence <= 0) return divergence / (p * (1 - p));
  double low = 0;
  double high = 12;
  for (int round = 0; round < 40; ++round) {
    const double middle = (low + high) / 2;
    (GaussianDivergence(middle, p) < divergence ? low : high) = middle;
  }
  return low * low;
}

// The perturbed samples: each step, in units of its column's largest, and its
// rows.
struct Design {
  std::vector<double> units;
  Matrix<double> terms;  // u_a u_b for a <= b, doubled off the diagonal.
  std::vector<std::vector<uint32_t>> rows;
};

absl::StatusOr<Design> FindDesign(const Points& perturbed, const Points& steps,
                                  const Context& context) {
  if (perturbed.size() % steps.size() != 0) {
    return Invalid(
        steps.name(), ": has ", steps.size(), " rows, but ", perturbed.name(),
        " has ", perturbed.size(),
        "; give a step for each row, or for each of some equal blocks");
  }
  const size_t block = perturbed.size() / steps.size();
  const size_t r = steps.dimensions();
  ASSIGN_OR_RETURN(const Ties ties, FindTies(steps, context));
  if (ties.groups() < r * (r + 1) / 2) {
    return Invalid(steps.name(), ": has ", ties.groups(),
                   " distinct steps, but ", r, " parameters need at least ",
                   r * (r + 1) / 2);
  }
  Design design{{}, {ties.groups(), r * (r + 1) / 2}, {}};
  for (const Levels& levels : ties.columns)
    design.units.push_back(
        std::max({-levels.values.front(), levels.values.back(), 1e-140}));
  for (size_t g = 0; g < ties.groups(); ++g) {
    if (ties.group(g).size() * block < kMinRows) {
      return Invalid(steps.name(), ": the step in row ", ties.group(g)[0],
                     " has ", ties.group(g).size() * block,
                     " perturbed rows; each needs at least ", kMinRows);
    }
    std::vector<uint32_t>& rows = design.rows.emplace_back();
    for (const uint32_t step : ties.group(g)) {
      for (size_t i = 0; i < block; ++i) rows.push_back(step * block + i);
    }
    double* term = design.terms.row(g);
    for (size_t a = 0; a < r; ++a) {
      for (size_t b = a; b < r; ++b)
        *term++ = (a == b ? 1 : 2) * (ties.value(g, a) / design.units[a]) *
                  (ties.value(g, b) / design.units[b]);
    }
  }
  const Matrix<double> recovered = LeastSquares(design.terms, design.terms);
  for (size_t t = 0; t < recovered.rows(); ++t) {
    if (!(recovered(t, t) > 0.999)) {
      return Invalid(steps.name(),
                     ": do not fix every entry of the matrix; step along each "
                     "parameter, and along each pair of them at once");
    }
  }
  return design;
}

Matrix<double> Symmetric(size_t r, absl::FunctionRef<double(size_t)> of_term) {
  Matrix<double> matrix(r, r);
  for (size_t a = 0, term = 0; a < r; ++a) {
    for (size_t b = a; b < r; ++b)
      matrix(a, b) = matrix(b, a) = of_term(term++);
  }
  return matrix;
}

}  // namespace

absl::StatusOr<FisherEstimate> FisherInformation(
    const Points& reference, const Points& perturbed, const Points& steps,
    const SeparabilityOptions& options, Context& context) {
  RETURN_IF_ERROR(CheckPoints(reference, kMinRows, context).status());
  RETURN_IF_ERROR(CheckPoints(perturbed, kMinRows, context).status());
  RETURN_IF_ERROR(CheckPoints(steps, 1, context).status());
  RETURN_IF_ERROR(CheckSameColumns(reference, perturbed));
  ASSIGN_OR_RETURN(const Design design, FindDesign(perturbed, steps, context));

  FisherEstimate estimate;
  const size_t count = design.rows.size();
  Matrix<double> squares(count, 1);
  std::vector<double> reaches;
  for (size_t g = 0; g < count; ++g) {
    ASSIGN_OR_RETURN(const DivergenceEstimate divergence,
                     HenzePenrose(reference, Gather(perturbed, design.rows[g]),
                                  options, context));
    if (divergence.value > kMaxDivergence) {
      return Invalid(steps.name(), ": the sample from row ", design.rows[g][0],
                     " of ", perturbed.name(),
                     " hardly overlaps the reference, so its step is too large "
                     "to measure");
    }
    estimate.largest_divergence =
        std::max(estimate.largest_divergence, divergence.value);
    const double p =
        static_cast<double>(reference.size()) /
        static_cast<double>(reference.size() + design.rows[g].size());
    squares(g, 0) = SquaredGap(divergence.raw_value, p);
    if (const auto& interval = divergence.interval)
      reaches.push_back(SquaredGap(std::min(interval->upper, 0.99), p) -
                        SquaredGap(divergence.value, p));
  }

  const size_t r = steps.dimensions();
  const Matrix<double> fit = LeastSquares(design.terms, squares);
  estimate.matrix = NearestSemidefinite(
      Symmetric(r, [&](size_t term) { return fit(term, 0); }));
  const Matrix<double> weights = PseudoInverse(design.terms);
  const Matrix<double> reach = Symmetric(r, [&](size_t term) {
    return std::sqrt(context.Sum(reaches.size(), [&](size_t g) {
      return std::pow(weights(term, g) * reaches[g], 2);
    }));
  });
  if (reaches.size() == count) {
    estimate.lower = {r, r};
    estimate.upper = {r, r};
  }
  for (size_t a = 0; a < r; ++a) {
    for (size_t b = 0; b < r; ++b) {
      const double unit = design.units[a] * design.units[b];
      const double value = estimate.matrix(a, b) /= unit;
      if (estimate.lower.rows() == 0) continue;
      estimate.lower(a, b) =
          std::max(value - reach(a, b) / unit, a == b ? 0 : -HUGE_VAL);
      estimate.upper(a, b) = value + reach(a, b) / unit;
    }
  }
  return estimate;
}

}  // namespace graphinfo
