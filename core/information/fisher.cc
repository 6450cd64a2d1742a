#include "core/information/fisher.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "core/base/checks.h"
#include "core/information/ties.h"
#include "core/linalg/dense.h"

namespace graphinfo {
namespace {

constexpr size_t kMinRows = 20;
constexpr double kMaxDivergence = 0.95;

// A sample has too few rows to show a log ratio of densities beyond this.
constexpr double kMaxLogRatio = 5;

// The mean of term(log f / g) under f, for unit Gaussians `gap` apart.
double GaussianMean(double gap, absl::FunctionRef<double(double)> term) {
  constexpr double kStep = 0.125;
  double sum = 0;
  for (int i = -64; i <= 64; ++i) {
    const double z = i * kStep;
    sum += std::exp(-z * z / 2) * term(gap * (gap / 2 - z));
  }
  return sum * kStep / std::sqrt(2 * std::numbers::pi);
}

// The squared gap at which a function that rises from 0 reaches `value`.
double SquaredGapAt(double value, absl::FunctionRef<double(double)> of_gap) {
  double low = 0;
  double high = 12;
  for (int round = 0; round < 40; ++round) {
    const double middle = (low + high) / 2;
    (of_gap(middle) < value ? low : high) = middle;
  }
  return low * low;
}

// Of Gaussians with that Henze-Penrose divergence, the first with share p.
// Linear below 0, so that noise averages out.
double SquaredGap(double divergence, double p) {
  if (divergence <= 0) return divergence / (p * (1 - p));
  return SquaredGapAt(divergence, [p](double gap) {
    return GaussianMean(gap, [p](double ratio) {
      return 1 - 1 / (p * std::exp(ratio) + 1 - p);
    });
  });
}

double Capped(double log_ratio) {
  return std::clamp(log_ratio, -kMaxLogRatio, kMaxLogRatio);
}

// The Henze-Penrose divergence saturates wherever one density is much the
// larger, which for a skewed law or a change of scale is sooner than for
// shifted Gaussians. Jeffreys' divergence, the integral of (f - g) log f / g,
// does not: in an exponential family it is the mean of u' F u along the step.
// For a step u in a Gaussian's log scale, the first is low by a share of about
// 5 u^2 / 4 and the second high by u^2 / 3. So this goes four fifths of the way
// between the squared gaps that they give for the classifier.
double ShapeFactor(const Matrix<double>& chances, double p,
                   const Context& context) {
  const auto mean = [&](auto weight) {
    return context.Sum(chances.rows(), [&](size_t i) {
      return (chances(i, 0) - p) * weight(chances(i, 0), chances(i, 1));
    }) / (p * (1 - p) * static_cast<double>(chances.rows()));
  };
  const double divergence = mean([p](double x, double) { return x - p; });
  if (!(divergence > 1e-6)) return 1;
  const double jeffreys = mean([p](double x, double y) {
    return Capped(std::log(x * (1 - p) / (y * p)));
  });
  const double square = SquaredGapAt(
      jeffreys, [](double gap) { return 2 * GaussianMean(gap, Capped); });
  return std::pow(square / SquaredGap(divergence, p), 0.8);
}

// What one perturbed sample says of u' F u.
struct Reading {
  double divergence = 0;
  double square = 0;
  std::optional<double> reach = {};  // Of chance, at 95%.
  // A step blurs what is finer than itself, which only lowers a divergence.
  // This is what a shift would lose of a density with a corner, Laplace's.
  double blurred = 0;
  // By the shape factor, which is too much if F grows along the step.
  double raised = 0;
};

Reading ReadingOf(const DivergenceEstimate& divergence, double p,
                  const Context& context) {
  const double factor = ShapeFactor(divergence.chances, p, context);
  const double square = factor * SquaredGap(divergence.value, p);
  Reading reading{divergence.value,
                  factor * SquaredGap(divergence.raw_value, p)};
  if (const auto& interval = divergence.interval)
    reading.reach =
        factor * SquaredGap(std::min(interval->upper, 0.99), p) - square;
  const auto laplace = [](double gap) { return 2 * (gap + std::expm1(-gap)); };
  reading.blurred = std::max(SquaredGapAt(square, laplace) - square, 0.0);
  reading.raised = std::max(square - square / factor, 0.0);
  return reading;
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

absl::StatusOr<std::vector<Reading>> Read(const Points& reference,
                                          const Points& perturbed,
                                          const Design& design,
                                          const SeparabilityOptions& options,
                                          Context& context) {
  std::vector<Reading> readings(design.rows.size());
  std::vector<std::vector<Warning>> warnings(readings.size());
  RETURN_IF_ERROR(context.ParallelTry(readings.size(), [&](size_t g) {
    const Matrix<double> sample = Gather(perturbed, design.rows[g]);
    Context own(&context);
    ASSIGN_OR_RETURN(const DivergenceEstimate divergence,
                     HenzePenrose(reference, sample, options, own));
    const auto n = static_cast<double>(reference.size());
    readings[g] = ReadingOf(divergence,
                            n / (n + static_cast<double>(sample.rows())), own);
    warnings[g] = own.warnings();
    return absl::OkStatus();
  }));
  for (const auto& [code, message] : warnings | std::views::join)
    context.Warn(code, message);
  return readings;
}

// F changes along a step, often by a factor. So opposite steps, which have the
// same terms, both get their geometric mean, if they are clear of the noise.
void PairOpposites(const Matrix<double>& terms, std::span<Reading> readings) {
  constexpr double kClear = 0.02;
  std::map<std::vector<double>, Reading*> seen;
  for (size_t g = 0; g < readings.size(); ++g) {
    Reading& own = readings[g];
    if (own.divergence < kClear) continue;
    const auto [other, added] =
        seen.try_emplace({terms.row(g), terms.row(g + 1)}, &own);
    if (!added)
      own.square = other->second->square =
          std::sqrt(own.square * other->second->square);
  }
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

  ASSIGN_OR_RETURN(std::vector<Reading> readings,
                   Read(reference, perturbed, design, options, context));
  PairOpposites(design.terms, readings);
  FisherEstimate estimate;
  for (size_t g = 0; g < readings.size(); ++g) {
    if (readings[g].divergence > kMaxDivergence) {
      return Invalid(steps.name(), ": the sample from row ", design.rows[g][0],
                     " of ", perturbed.name(),
                     " hardly overlaps the reference, so its step is too large "
                     "to measure");
    }
    estimate.largest_divergence =
        std::max(estimate.largest_divergence, readings[g].divergence);
  }

  const size_t r = steps.dimensions();
  const Matrix<double> weights = PseudoInverse(design.terms);
  const auto fit = [&](auto term) {
    return Symmetric(r, [&](size_t entry) {
      return context.Sum(readings.size(), [&](size_t g) {
        return term(weights(entry, g), readings[g]);
      });
    });
  };
  estimate.matrix = NearestSemidefinite(
      fit([](double w, const Reading& own) { return w * own.square; }));
  const Matrix<double> noise = fit([](double w, const Reading& own) {
    return std::pow(w * own.reach.value_or(NAN), 2);
  });
  const Matrix<double> below = fit([](double w, const Reading& own) {
    return std::max(-w * own.blurred, w * own.raised);
  });
  const Matrix<double> above = fit([](double w, const Reading& own) {
    return std::max(w * own.blurred, -w * own.raised);
  });
  if (!std::isnan(noise(0, 0))) {
    estimate.lower = {r, r};
    estimate.upper = {r, r};
  }
  for (size_t a = 0; a < r; ++a) {
    for (size_t b = 0; b < r; ++b) {
      const double unit = design.units[a] * design.units[b];
      const double value = estimate.matrix(a, b) /= unit;
      if (estimate.lower.rows() == 0) continue;
      const double reach = std::sqrt(noise(a, b));
      estimate.lower(a, b) = std::max(value - (reach + below(a, b)) / unit,
                                      a == b ? 0 : -HUGE_VAL);
      estimate.upper(a, b) = value + (reach + above(a, b)) / unit;
    }
  }
  return estimate;
}

}  // namespace graphinfo
