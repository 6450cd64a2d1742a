#include "core/gcn/topology.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "core/base/checks.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/products.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

// The entries above the diagonal, row by row. They sum to 1.
using Pairs = std::vector<double>;

template <typename T>
void Mirror(const Pairs& pairs, size_t n, Matrix<T>& matrix) {
  for (size_t i = 0, at = 0; i < n; ++i) {
    matrix(i, i) = 0;
    for (size_t j = i + 1; j < n; ++j)
      matrix(i, j) = matrix(j, i) = static_cast<T>(pairs[at++]);
  }
}

// The nearest point of the simplex, by Michelot's iteration.
void Project(Pairs& pairs) {
  Pairs above = pairs;
  double level = 0;
  for (size_t before = 0;
       std::exchange(before, above.size()) != above.size();) {
    level = (std::reduce(above.begin(), above.end()) - 1) /
            static_cast<double>(before);
    size_t kept = 0;
    for (const double value : above) {
      above[kept] = value;
      kept += value > level ? 1 : 0;
    }
    above.resize(kept);
  }
  for (double& value : pairs) value = std::max(value - level, 0.0);
}

// Its products are in T. Sampling noise dwarfs the rounding of floats.
template <typename T>
class Templates {
 public:
  // `vectors` has an eigenvector in each row.
  Templates(const Matrix<double>& vectors, const Matrix<double>& trust,
            const Context& context)
      : n_(vectors.rows()), context_(context) {
    for (Matrix<T>* table : {&v_, &columns_, &trust_, &s_, &half_})
      *table = Matrix<T>::Zeros(PaddedWidth(n_), PaddedWidth(n_));
    for (size_t a = 0; a < n_; ++a) {
      for (size_t b = 0; b < n_; ++b) {
        v_(a, b) = columns_(b, a) = static_cast<T>(vectors(a, b));
        trust_(a, b) = static_cast<T>(trust(a, b));
      }
    }
  }

  // Whether the solves from now on may choose S's diagonal, which starts at 0.
  void FreeDiagonal(bool free) { diagonal_.assign(free ? n_ : 0, 0); }

  // The residual that the true graph would have, were it `pairs`, if sampling
  // turns each two eigenvectors by an angle of that variance.
  absl::StatusOr<double> Noise(const Pairs& pairs,
                               const Matrix<double>& turns) {
    RETURN_IF_ERROR(Turn(pairs, diagonal_));
    double squares = 0;
    for (size_t a = 0; a < n_; ++a) {
      for (size_t b = 0; b < n_; ++b)
        squares +=
            trust_(a, b) * turns(a, b) * std::pow(s_(a, a) - s_(b, b), 2);
    }
    return std::sqrt(squares / (2 * Dot(pairs, pairs)));
  }

  // By FISTA with restarts, with a price on each weight. Returns the residual.
  absl::StatusOr<double> Solve(const Pairs& prices, double tolerance,
                               Pairs& pairs) {
    const double work = std::pow(n_, 3);
    const auto most =
        static_cast<int>(std::clamp(2e10 / work, 300.0, 20'000.0));
    Pairs ahead = pairs;
    Pairs next(pairs.size());
    std::vector<double> diagonal_ahead = diagonal_;
    for (int step = 0, run = 0; step < most; ++step) {
      // The gradient is V (G o V' S V) V'.
      RETURN_IF_ERROR(Turn(ahead, diagonal_ahead));
      for (size_t cell = 0; cell < s_.values().size(); ++cell)
        s_.values()[cell] *= trust_.values()[cell];
      RETURN_IF_ERROR(Sandwich(columns_, v_));
      for (size_t i = 0, k = 0; i < n_; ++i) {
        for (size_t j = i + 1; j < n_; ++j, ++k)
          next[k] = ahead[k] - s_(i, j) - prices[k];
      }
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
      std::swap(pairs, next);
      for (size_t i = 0; i < diagonal_.size(); ++i) {
        const double own = diagonal_ahead[i] - s_(i, i);
        diagonal_ahead[i] =
            own + momentum * (own - std::exchange(diagonal_[i], own));
      }
      if (moved < tolerance * tolerance * Dot(pairs, pairs)) break;
    }
    RETURN_IF_ERROR(Turn(pairs, diagonal_));
    double squares = 0;
    for (size_t cell = 0; cell < s_.values().size(); ++cell)
      squares += trust_.values()[cell] * std::pow(s_.values()[cell], 2);
    return std::sqrt(squares / (2 * Dot(pairs, pairs)));
  }

 private:
  // s = left s right
  absl::Status Sandwich(const Matrix<T>& left, const Matrix<T>& right) {
    RETURN_IF_ERROR(Multiply<T>(left, s_, half_.row(0), context_));
    return Multiply<T>(half_, right, s_.row(0), context_);
  }

  // s = V' S V
  absl::Status Turn(const Pairs& pairs, std::span<const double> diagonal) {
    Mirror(pairs, n_, s_);
    for (size_t i = 0; i < diagonal.size(); ++i)
      s_(i, i) = static_cast<T>(diagonal[i]);
    return Sandwich(v_, columns_);
  }

  size_t n_;
  std::vector<double> diagonal_;  // Empty where it is held at 0.
  // All are padded with zeros.
  Matrix<T> v_;
  Matrix<T> columns_;  // Its transpose.
  Matrix<T> trust_;
  Matrix<T> s_;
  Matrix<T> half_;
  const Context& context_;
};

// Prices that fall as a weight grows lead to a corner of the exact solutions.
// It is kept if it is as exact, once the prices are lifted from its edges.
absl::Status Sparsen(Templates<double>& templates, Pairs& pairs,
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
// from `pairs`, and keeps it if it fits as well as the true graph should. Then
// it returns the residual. A free diagonal allows for a Laplacian, or for
// sensors whose gains differ; it wins only with a sparser graph.
absl::StatusOr<std::optional<double>> SparsenWithinNoise(
    Templates<float> templates, const Matrix<double>& turns, Pairs& pairs) {
  constexpr std::array kRates = {0.3, 0.1, 3e-2, 1e-2, 3e-3};
  const Pairs start = pairs;
  std::optional<double> residual;
  for (const double rate : kRates) {
    for (const bool free : {false, true}) {
      templates.FreeDiagonal(free);
      Pairs sparse = start;
      Pairs prices(pairs.size());
      double own = 0;
      for (int round = 0; round < 4; ++round) {
        const double top = std::ranges::max(sparse);
        for (size_t k = 0; k < prices.size(); ++k)
          prices[k] = rate * top * 0.1 / (0.1 + sparse[k] / top);
        ASSIGN_OR_RETURN(own, templates.Solve(prices, 1e-5, sparse));
      }
      ASSIGN_OR_RETURN(const double noise, templates.Noise(sparse, turns));
      if (own > 1.25 * noise ||
          (residual && Dot(sparse, sparse) < Dot(pairs, pairs)))
        continue;
      pairs = sparse;
      residual = own;
      if (rate == kRates[0]) break;
    }
    if (residual) break;
  }
  return residual;
}

Matrix<double> Scaled(Pairs pairs, double threshold, size_t n) {
  const double top = std::ranges::max(pairs);
  for (double& value : pairs)
    value = top > 0 && value >= threshold * top ? value / top : 0;
  Matrix<double> matrix(n, n);
  Mirror(pairs, n, matrix);
  return matrix;
}

absl::Status CheckNodes(const Points& x) {
  if (x.dimensions() > TopologyOptions::kMostNodes)
    return TooLarge(x.name(), ": has ", x.dimensions(),
                    " columns; the limit is ", TopologyOptions::kMostNodes,
                    " nodes");
  if (x.dimensions() < 2)
    return Invalid(x.name(), ": needs a column for each of at least 2 nodes");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Matrix<double>> SignalCovariance(const Points& signals,
                                                const Context& context) {
  RETURN_IF_ERROR(CheckNodes(signals));
  ASSIGN_OR_RETURN(const double largest, CheckPoints(signals, 2, context));
  const size_t m = signals.size();
  const size_t n = signals.dimensions();
  // The first row is near enough to the mean, and constants come to exactly 0.
  const double* origin = signals.row(0);
  const double scale =
      1 / std::max(largest, std::numeric_limits<double>::min());
  // A fixed number of parts, added in order, gives the same bits on any
  // threads. A column of ones sums the others.
  constexpr size_t kParts = 4;
  const size_t width = (n + 4) / 4 * 4;
  auto sums = Matrix<double>::Zeros(kParts, width * width);
  RETURN_IF_ERROR(context.ParallelTry(kParts, [&](size_t part) {
    const Points own = signals.Rows(m * part / kParts, m * (part + 1) / kParts);
    auto rows = Matrix<double>::Zeros(n < 32 ? 64 : 256, width);
    return context.SerialFor(
        own.size(), rows.rows(), [&](size_t begin, size_t end) {
          for (size_t i = begin; i < end; ++i) {
            double* row = rows.row(i - begin);
            const double* given = own.row(i);
            for (size_t j = 0; j < n; ++j)
              row[j] = (given[j] - origin[j]) * scale;
            row[n] = 1;
          }
          AddLowerCross(Factor<double>(rows).Rows(0, end - begin),
                        sums.row(part));
        });
  }));
  for (size_t part = 1; part < kParts; ++part) {
    for (size_t cell = 0; cell < sums.columns(); ++cell)
      sums(0, cell) += sums(part, cell);
  }
  const double* totals = sums.row(0) + n * width;
  Matrix<double> covariance(n, n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j <= i; ++j)
      covariance(i, j) = covariance(j, i) =
          sums(0, i * width + j) -
          totals[i] * totals[j] / static_cast<double>(m);
  }
  if (!(std::ranges::max(covariance.values()) > 0))
    return Invalid(signals.name(), ": every row is the same");
  return covariance;
}

absl::StatusOr<Topology> InferTopology(const Points& covariance,
                                       const TopologyOptions& options,
                                       Context& context) {
  RETURN_IF_ERROR(CheckNodes(covariance));
  RETURN_IF_ERROR(CheckPoints(covariance, 2, context).status());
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
  // Of many solutions, such as a regular graph and the complete one, the start
  // favours that which joins the nodes that vary together most.
  Pairs weights = moduli;
  for (const double top = std::ranges::max(moduli); double& weight : weights)
    weight = std::pow(weight / top, 4);
  for (const double sum = std::reduce(weights.begin(), weights.end());
       double& weight : weights)
    weight /= sum;
  std::optional<double> fitted;
  if (options.signals) {
    ASSIGN_OR_RETURN(fitted, SparsenWithinNoise({pairs.vectors, trust, context},
                                                turns, weights));
  }
  double residual = fitted.value_or(0);
  if (!fitted) {
    Templates<double> templates(pairs.vectors, trust, context);
    ASSIGN_OR_RETURN(residual,
                     templates.Solve(Pairs(weights.size()),
                                     options.signals ? 1e-6 : 1e-11, weights));
    if (!options.signals)
      RETURN_IF_ERROR(Sparsen(templates, weights, residual));
  }
  if (options.signals && blurred > 0.75 * static_cast<double>(n - 1))
    context.Warn("few_signals",
                 "signals: are too few to part most eigenvalues of their "
                 "covariance, so the baseline may be the better guess");
  if (options.signals && !fitted)
    context.Warn("poor_fit",
                 "signals: no sparse graph explains them within their noise, "
                 "so the baseline may be the better guess");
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
