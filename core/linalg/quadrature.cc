#include "core/linalg/quadrature.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linalg/decompositions.h"

namespace graphinfo {
namespace {

constexpr size_t kProbes = TraceProbes::kProbes;
using Floats = std::array<float, kProbes>;

// For each probe, the sum over the rows of term(cell, probe).
template <typename Term>
absl::StatusOr<std::array<double, kProbes>> Sums(size_t rows, Term term,
                                                 const Context& context) {
  constexpr size_t kRows = 256;  // Few enough to sum in single precision.
  std::vector<Floats> parts(rows / kRows + 1);
  const auto sum_part = [&](size_t part) {
    const Term own = term;
    Floats sums{};
    for (size_t i = part * kRows; i < std::min(rows, (part + 1) * kRows); ++i) {
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (size_t p = 0; p < kProbes; ++p) sums[p] += own(i * kProbes + p, p);
    }
    parts[part] = sums;
  };
  RETURN_IF_ERROR(
      context.ParallelEach(parts.size(), kRows * kProbes, sum_part));
  std::array<double, kProbes> totals{};
  for (const Floats& part : parts) {
    for (size_t p = 0; p < kProbes; ++p) totals[p] += part[p];
  }
  return totals;
}

}  // namespace

double SpectralRule::Sum(absl::FunctionRef<double(double)> f) const {
  double sum = 0;
  for (size_t k = 0; k < values.size(); ++k) sum += weights[k] * f(values[k]);
  return sum;
}

TraceProbes::TraceProbes(const SparseMatrix<float>& a,
                         std::span<const double> bottom, double lowest,
                         RandomStream seeds)
    : a_(a),
      lowest_(lowest),
      previous_(Matrix<float>::Zeros(a.rows(), kProbes)),
      current_(a.rows(), kProbes),
      next_(a.rows(), kProbes),
      lengths_(1) {
  QuickStream random(seeds);
  Lanes along{};
  for (size_t i = 0; i < a.rows(); ++i) {
    const uint64_t bits = random.Bits();
    for (size_t p = 0; p < kProbes; ++p) {
      current_(i, p) = static_cast<float>(static_cast<int>(bits >> p & 2) - 1);
      along[p] += bottom[i] * current_(i, p);
    }
  }
  for (size_t i = 0; i < a.rows(); ++i) {
    for (size_t p = 0; p < kProbes; ++p)
      current_(i, p) -= static_cast<float>(along[p] * bottom[i]);
  }
  for (size_t p = 0; p < kProbes; ++p)
    lengths_[0][p] = std::sqrt(
        std::max(static_cast<double>(a.rows()) - along[p] * along[p], 1e-12));
}

absl::Status TraceProbes::Step(const Context& context) {
  const float* previous = previous_.row(0);
  const float* current = current_.row(0);
  float* next = next_.row(0);
  RETURN_IF_ERROR(Multiply(a_, current, kProbes, next, context));
  ASSIGN_OR_RETURN(
      Lanes along,
      Sums(
          a_.rows(), [=](size_t at, size_t) { return current[at] * next[at]; },
          context));
  Floats scale;
  Floats own;
  Floats before;
  for (size_t p = 0; p < kProbes; ++p) {
    const double length = lengths_.back()[p];
    along[p] /= length * length;
    scale[p] = static_cast<float>(1 / length);
    own[p] = static_cast<float>(along[p] / length);
    before[p] = static_cast<float>(
        steps() == 0 ? 0 : length / lengths_[steps() - 1][p]);
  }
  const auto update = [=](size_t at, size_t p) {
    const float entry =
        scale[p] * next[at] - own[p] * current[at] - before[p] * previous[at];
    next[at] = entry;
    return entry * entry;
  };
  ASSIGN_OR_RETURN(Lanes lengths, Sums(a_.rows(), update, context));
  // A probe that has run out goes on with no weight.
  for (double& length : lengths) length = std::max(std::sqrt(length), 1e-12);
  diagonal_.push_back(along);
  lengths_.push_back(lengths);
  std::swap(previous_, current_);
  std::swap(current_, next_);
  return absl::OkStatus();
}

absl::StatusOr<SpectralRule> TraceProbes::Rule(size_t probe, bool radau) const {
  const size_t size = steps() + (radau ? 1 : 0);
  // Rounding may take a value a little below the lowest.
  const double end = lowest_ - 1e-5;
  auto matrix = Matrix<double>::Zeros(size, size);
  double pivot = INFINITY;
  for (size_t s = 0; s < size; ++s) {
    const double beside = lengths_[s][probe];
    if (s > 0) matrix(s, s - 1) = matrix(s - 1, s) = beside;
    const double taken = end + beside * beside / pivot;
    matrix(s, s) = s < steps() ? diagonal_[s][probe] : taken;
    pivot = std::max(matrix(s, s) - taken, 1e-6);
  }
  ASSIGN_OR_RETURN(const Eigenpairs<double> pairs,
                   SymmetricEigenpairs(std::move(matrix)));
  SpectralRule rule{{lowest_}, {1}};
  for (size_t k = 0; k < size; ++k) {
    rule.values.push_back(std::max(pairs.values[k], lowest_));
    rule.weights.push_back(
        std::pow(lengths_[0][probe] * pairs.vectors(k, 0), 2));
  }
  return rule;
}

}  // namespace graphinfo
