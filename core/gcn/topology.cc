#include "core/gcn/topology.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/base/checks.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/products.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

// The entries above the diagonal, row by row. They sum to 1.
using Pairs = std::vector<double>;

Matrix<double> Square(const Pairs& pairs, size_t n) {
  auto matrix = Matrix<double>::Zeros(n, n);
  for (size_t i = 0, at = 0; i < n; ++i) {
    for (size_t j = i + 1; j < n; ++j)
      matrix(i, j) = matrix(j, i) = pairs[at++];
  }
  return matrix;
}

// The nearest point of the simplex, by Michelot's iteration.
void Project(Pairs& pairs) {
  double level = -INFINITY;
  for (size_t above = 0, before = 1; above != before;) {
    before = std::exchange(above, 0);
    double sum = 0;
    for (const double value : pairs) {
      sum += value > level ? value : 0;
      above += value > level ? 1 : 0;
    }
    level = std::max(level, (sum - 1) / static_cast<double>(above));
  }
  for (double& value : pairs) value = std::max(value - level, 0.0);
}

class Templates {
 public:
  Templates(Matrix<double> vectors, Matrix<double> trust,
            const Context& context)
      : v_(std::move(vectors)), trust_(std::move(trust)), context_(context) {}

  // V (G o V' S V) V', and in `residual` the norm that it stands for.
  absl::StatusOr<Pairs> Gradient(const Pairs& pairs, double& residual) const {
    const size_t n = v_.rows();
    Matrix<double> s = Square(pairs, n);
    Matrix<double> half(n, n);
    const Factor<double> v(v_);
    RETURN_IF_ERROR(Multiply<double>(v, s, half.row(0), context_));
    RETURN_IF_ERROR(Multiply<double>(half, v.Transposed(), s.row(0), context_));
    double squares = 0;
    for (size_t cell = 0; cell < n * n; ++cell) {
      const double entry = s.values()[cell];
      squares += entry * (s.values()[cell] *= trust_.values()[cell]);
    }
    residual = std::sqrt(squares / (2 * Dot(pairs, pairs)));
    RETURN_IF_ERROR(Multiply<double>(v.Transposed(), s, half.row(0), context_));
    RETURN_IF_ERROR(Multiply<double>(half, v, s.row(0), context_));
    Pairs gradient;
    for (size_t i = 0; i < n; ++i)
      gradient.insert(gradient.end(), s.row(i) + i + 1, s.row(i + 1));
    return gradient;
  }

  // The residual that the true graph would have, were it `pairs`, if sampling
  // turns each two eigenvectors by an angle of that variance.
  absl::StatusOr<double> Noise(const Pairs& pairs,
                               const Matrix<double>& turns) const {
    const size_t n = v_.rows();
    Matrix<double> half(n, n);
    RETURN_IF_ERROR(
        Multiply<double>(v_, Square(pairs, n), half.row(0), context_));
    std::vector<double> values(n);
    for (size_t a = 0; a < n; ++a)
      values[a] = Dot({half.row(a), n}, {v_.row(a), n});
    double squares = 0;
    for (size_t a = 0; a < n; ++a) {
      for (size_t b = 0; b < n; ++b)
        squares +=
            trust_(a, b) * turns(a, b) * std::pow(values[a] - values[b], 2);
    }
    return std::sqrt(squares / (2 * Dot(pairs, pairs)));
  }

  // By FISTA with restarts, with a price on each weight. Returns the residual.
  absl::StatusOr<double> Solve(const Pairs& prices, double tolerance,
                               Pairs& pairs) const {
    const double work = std::pow(v_.rows(), 3);
    const auto most =
        static_cast<int>(std::clamp(2e10 / work, 300.0, 20'000.0));
    double residual = 0;
    Pairs ahead = pairs;
    for (int step = 0, run = 0; step < most; ++step) {
      ASSIGN_OR_RETURN(Pairs next, Gradient(ahead, residual));
      for (size_t k = 0; k < next.size(); ++k)
        next[k] = ahead[k] - next[k] - prices[k];
      Project(next);
      double against = 0;
      double moved = 0;
      for (size_t k = 0; k < next.size(); ++k) {
        against += (ahead[k] - next[k]) * (next[k] - pairs[k]);
        moved += (ahead[k] - next[k]) * (ahead[k] - next[k]);
      }
      run = against > 0 ? 0 : run + 1;
      const double momentum = run / (run + 3.0);
      for (size_t k = 0; k < next.size(); ++k)
        ahead[k] = next[k] + momentum * (next[k] - pairs[k]);
      pairs = std::move(next);
      if (moved < tolerance * tolerance * Dot(pairs, pairs)) break;
    }
    RETURN_IF_ERROR(Gradient(pairs, residual).status());
    return residual;
  }

 private:
  Matrix<double> v_;  // An eigenvector in each row.
  Matrix<double> trust_;
  const Context& context_;
};

// Prices that fall as a weight grows lead to a corner of the exact solutions.
// It is kept if it is as exact, once the prices are lifted from its edges.
absl::Status Sparsen(const Templates& templates, Pairs& pairs,
                     double& residual) {
  Pairs sparse = pairs;
  Pairs prices(pairs.size());
  for (const double rate : {1e-3, 1e-3, 1e-3, 1e-4, 1e-5, 0.0}) {
    const double top = std::ranges::max(sparse);
    for (size_t k = 0; k < prices.size(); ++k)
      prices[k] = rate > 0 ? rate * top * 0.1 / (0.1 + sparse[k] / top)
                  : sparse[k] > 1e-3 * top ? 0
                                           : 1;
    ASSIGN_OR_RETURN(
        const double own,
        templates.Solve(prices, rate > 0 ? 1e-4 * rate : 1e-11, sparse));
    if (rate > 0 || own > std::max(2 * residual, 1e-7)) continue;
    pairs = sparse;
    residual = own;
  }
  return absl::OkStatus();
}

// Many graphs may fit within the noise of sampling. This seeks a sparse one
// from `guess`, and keeps it if it fits as well as the true graph should.
absl::Status SparsenWithinNoise(const Templates& templates,
                                const Matrix<double>& turns, const Pairs& guess,
                                Pairs& pairs, double& residual) {
  for (const double rate : {0.3, 0.1, 3e-2, 1e-2, 3e-3}) {
    Pairs sparse = guess;
    Pairs prices(pairs.size());
    double own = 0;
    for (int round = 0; round < 4; ++round) {
      const double top = std::ranges::max(sparse);
      for (size_t k = 0; k < prices.size(); ++k)
        prices[k] = rate * top * 0.1 / (0.1 + sparse[k] / top);
      ASSIGN_OR_RETURN(own, templates.Solve(prices, 1e-5, sparse));
    }
    ASSIGN_OR_RETURN(const double noise, templates.Noise(sparse, turns));
    if (own > 1.25 * noise) continue;
    pairs = sparse;
    residual = own;
    break;
  }
  return absl::OkStatus();
}

Matrix<double> Scaled(Pairs pairs, double threshold, size_t n) {
  const double top = std::ranges::max(pairs);
  for (double& value : pairs)
    value = top > 0 && value >= threshold * top ? value / top : 0;
  return Square(pairs, n);
}

absl::Status CheckNodes(const Points& x, const Context& context) {
  if (x.dimensions() > TopologyOptions::kMostNodes)
    return TooLarge(x.name(), ": has ", x.dimensions(),
                    " columns; the limit is ", TopologyOptions::kMostNodes,
                    " nodes");
  if (x.dimensions() < 2)
    return Invalid(x.name(), ": needs a column for each of at least 2 nodes");
  return CheckPoints(x, 2, context).status();
}

}  // namespace

absl::StatusOr<Matrix<double>> SignalCovariance(const Points& signals,
                                                const Context& context) {
  RETURN_IF_ERROR(CheckNodes(signals, context));
  const size_t m = signals.size();
  const size_t n = signals.dimensions();
  std::vector<double> means(n);
  double spread = 0;
  for (size_t i = 0; i < m; ++i) {
    for (size_t j = 0; j < n; ++j) {
      means[j] += (signals(i, j) - signals(0, j)) / static_cast<double>(m);
      spread = std::max(spread, std::abs(signals(i, j) - signals(0, j)));
    }
  }
  if (spread == 0) return Invalid(signals.name(), ": every row is the same");
  auto covariance = Matrix<double>::Zeros(n, n);
  RETURN_IF_ERROR(context.SerialFor(m, 512, [&](size_t begin, size_t end) {
    Matrix<double> rows(end - begin, n);
    for (size_t i = begin; i < end; ++i) {
      for (size_t j = 0; j < n; ++j)
        rows(i - begin, j) =
            (signals(i, j) - signals(0, j) - means[j]) / spread;
    }
    Multiply<double>(Factor<double>(rows).Transposed(), rows, covariance.row(0),
                     1);
  }));
  return covariance;
}

absl::StatusOr<Topology> InferTopology(const Points& covariance,
                                       const TopologyOptions& options,
                                       Context& context) {
  RETURN_IF_ERROR(CheckNodes(covariance, context));
  const size_t n = covariance.dimensions();
  if (covariance.size() != n)
    return Invalid(covariance.name(), ": has ", covariance.size(), " rows and ",
                   n, " columns; it must be square");
  const double threshold =
      options.threshold.value_or(options.signals ? 0.3 : 1e-3);
  if (!(threshold >= 0 && threshold <= 1))
    return Invalid("threshold: is ", threshold, "; it must be from 0 to 1");
  Matrix<double> matrix(n, n);
  std::copy_n(covariance.row(0), n * n, matrix.row(0));
  Pairs moduli;
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = i + 1; j < n; ++j) {
      moduli.push_back(std::abs(matrix(i, j)));
      if (std::abs(matrix(i, j) - matrix(j, i)) >
          1e-6 * (matrix(i, i) + matrix(j, j)))
        return Invalid(
            covariance.name(), ": row ", i, ", column ", j,
            " differs from its mirror, or their variances are negative");
    }
  }
  if (std::ranges::max(moduli) == 0)
    return Invalid(covariance.name(), ": no two nodes vary together");
  ASSIGN_OR_RETURN(Eigenpairs<double> pairs,
                   SymmetricEigenpairs(std::move(matrix)));
  std::vector<double>& c = pairs.values;
  for (const double top = c.back(); double& value : c) value /= top;
  Matrix<double> trust(n, n);
  Matrix<double> turns(n, n);
  double gap = 1;
  double blurred = 0;
  for (size_t a = 0; a < n; ++a) {
    for (size_t b = 0; b < n; ++b) {
      const double apart = (c[a] - c[b]) * (c[a] - c[b]);
      const double noise =
          options.signals ? 4 * std::abs(c[a] * c[b]) * static_cast<double>(n) /
                                static_cast<double>(*options.signals)
                          : 0;
      trust(a, b) = apart / (apart + noise + 1e-18);
      turns(a, b) =
          std::min(noise / (4 * static_cast<double>(n) * apart + 1e-300), 0.25);
    }
    if (a == 0) continue;
    gap = std::min(gap, c[a] - c[a - 1]);
    blurred += trust(a, a - 1) < 0.5 ? 1 : 0;
  }
  for (const double top = std::ranges::max(trust.values());
       double& share : trust.values())
    share /= top + 1e-300;
  const Templates templates(std::move(pairs.vectors), std::move(trust),
                            context);
  // Of many solutions, such as a regular graph and the complete one, the start
  // favours that which joins the nodes that vary together most.
  Pairs weights = moduli;
  for (const double top = std::ranges::max(moduli); double& weight : weights)
    weight = std::pow(weight / top, 4);
  for (const double sum = std::reduce(weights.begin(), weights.end());
       double& weight : weights)
    weight /= sum;
  const Pairs guess = weights;
  ASSIGN_OR_RETURN(double residual,
                   templates.Solve(Pairs(weights.size()),
                                   options.signals ? 1e-6 : 1e-11, weights));
  RETURN_IF_ERROR(options.signals ? SparsenWithinNoise(templates, turns, guess,
                                                       weights, residual)
                                  : Sparsen(templates, weights, residual));
  if (options.signals && blurred > 0.75 * static_cast<double>(n - 1))
    context.Warn("few_signals",
                 "signals: are too few to part most eigenvalues of their "
                 "covariance, so the baseline may be the better guess");
  if (!options.signals && residual > 1e-4)
    context.Warn("inexact_covariance",
                 "covariance: no graph has exactly its eigenvectors; if it was "
                 "estimated, give num_signals");
  return Topology{Scaled(weights, 0, n),
                  Scaled(weights, threshold, n),
                  Scaled(moduli, options.threshold.value_or(0.3), n),
                  threshold,
                  residual,
                  gap};
}

}  // namespace graphinfo
