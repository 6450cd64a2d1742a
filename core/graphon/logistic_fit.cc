#include "core/graphon/logistic_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/special.h"
#include "core/graphon/block_counts.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/dense.h"
#include "core/linalg/products.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

// Until the offsets differ, the nodes would have no reason to stay.
constexpr int kRoundsInPlace = 2;

// Of `count` normal values under a Gamma(1, 1) precision: their part of the
// bound, given their expected squares and the log of their posterior's volume.
double NormalEvidence(double count, double squares, double log_determinant,
                      double& precision) {
  const double shape = 1 + count / 2;
  const double rate = 1 + squares / 2;
  precision = shape / rate;
  return (log_determinant + count) / 2 + LogGamma(shape) -
         shape * std::log(rate);
}

}  // namespace

LogisticFit::LogisticFit(const PairTable& pairs, const Assignments& assignments,
                         size_t blocks, const LogisticFit* start)
    : pairs_(&pairs),
      memberships_(
          Matrix<double>::Zeros(blocks, PairTable::Padded(pairs.size()))),
      offsets_(blocks, blocks),
      variances_(blocks, blocks),
      coefficients_(pairs.channels() - 1),
      covariance_(
          Matrix<double>::Zeros(coefficients_.size(), coefficients_.size())),
      log_determinant_(-INFINITY),
      moments_(coefficients_.size() * (coefficients_.size() + 3) / 2,
               PairTable::kPadding) {
  for (size_t i = 0; i < pairs.size(); ++i) memberships_(assignments[i], i) = 1;
  std::ranges::fill(offsets_.values(),
                    start != nullptr ? start->offsets_(0, 0) : 0);
  std::ranges::fill(variances_.values(), 1e-3);
  if (start != nullptr) coefficients_ = start->coefficients_;
}

void LogisticFit::CopyOffsets(const LogisticFit& fewer, size_t twin) {
  const auto source = [&](size_t k) { return k < fewer.blocks() ? k : twin; };
  for (size_t k = 0; k < blocks(); ++k) {
    for (size_t l = 0; l < blocks(); ++l)
      offsets_(k, l) = fewer.offsets_(source(k), source(l));
  }
}

std::vector<double> LogisticFit::Sizes() const {
  std::vector<double> sizes(blocks());
  for (size_t k = 0; k < blocks(); ++k)
    sizes[k] = std::reduce(memberships_.row(k), memberships_.row(k + 1));
  return sizes;
}

Assignments LogisticFit::Assign() const {
  Assignments assignments(pairs_->size());
  for (uint32_t k = 1; k < blocks(); ++k) {
    for (size_t i = 0; i < assignments.size(); ++i) {
      if (memberships_(k, i) > memberships_(assignments[i], i))
        assignments[i] = k;
    }
  }
  return assignments;
}

absl::StatusOr<double> LogisticFit::Touch(const PairKernel& kernel,
                                          const Context& context) {
  const size_t count = blocks();
  Matrix<double> both(count, 2 * count);
  double cells = 0;
  double squares = 0;
  double logs = 0;
  for (size_t k = 0; k < count; ++k) {
    for (size_t l = 0; l < count; ++l) {
      both(k, l) = offsets_(k, l);
      both(k, count + l) = offsets_(k, l) * offsets_(k, l) + variances_(k, l);
      if (l < k && !pairs_->directed()) continue;
      ++cells;
      squares += both(k, count + l);
      logs += std::log(variances_(k, l));
    }
  }
  double bound = entropy_ + SharesEvidence(Sizes()) +
                 NormalEvidence(cells, squares, logs, offset_precision_);
  squares = Dot(coefficients_, coefficients_);
  for (size_t c = 0; c < coefficients_.size(); ++c)
    squares += covariance_(c, c);
  bound += NormalEvidence(static_cast<double>(coefficients_.size()), squares,
                          log_determinant_, coefficient_precision_);

  Matrix<double> of_nodes(memberships_.columns(), 2 * count);
  Multiply<double>(Factor<double>(memberships_).Transposed(), both,
                   of_nodes.row(0));
  std::ranges::fill(moments_.values(), 0);
  RETURN_IF_ERROR(
      context.SerialEach(pairs_->size(), pairs_->size(), [&](size_t i) {
        bound += kernel.Touch(i, of_nodes.row(i), of_nodes.row(i) + count,
                              covariance_, moments_);
      }));
  return bound;
}

absl::Status LogisticFit::UpdateCoefficients() {
  const size_t d = coefficients_.size();
  log_determinant_ = 0;
  if (d == 0) return absl::OkStatus();
  size_t next = 0;
  const auto moment = [&] {
    ++next;
    return std::reduce(moments_.row(next - 1), moments_.row(next));
  };
  Matrix<double> precision(d, d);
  std::vector<double> pull(d);
  for (size_t c = 0; c < d; ++c) {
    pull[c] = moment();
    for (size_t a = 0; a <= c; ++a)
      precision(c, a) = precision(a, c) = 2 * moment();
    precision(c, c) += coefficient_precision_;
  }
  const std::optional<Matrix<double>> root = CholeskyRoot(precision);
  covariance_ = Identity(d);
  if (!root || !SolvePositive(std::move(precision), covariance_))
    return Invalid(
        "covariates: are collinear and too large for the prior to part them; "
        "set standardize");
  for (size_t c = 0; c < d; ++c) {
    log_determinant_ -= 2 * std::log((*root)(c, c));
    coefficients_[c] = Dot({covariance_.row(c), d}, pull);
    for (size_t a = 0; a < c; ++a) covariance_(c, a) *= 2;
  }
  return absl::OkStatus();
}

absl::Status LogisticFit::UpdateBlocks(const PairKernel& kernel, bool move,
                                       const Context& context) {
  const size_t n = pairs_->size();
  const size_t count = blocks();
  const bool directed = pairs_->directed();
  // What a node gains from a unit of each sum: along its row, then its column.
  Matrix<double> gains(4 * count, count);
  for (size_t k = 0; k < count; ++k) {
    for (size_t l = 0; l < count; ++l) {
      gains(l, k) = gains(2 * count + k, l) =
          -offsets_(k, l) * offsets_(k, l) - variances_(k, l);
      gains(count + l, k) = gains(3 * count + k, l) = offsets_(k, l);
    }
  }
  std::vector<double> base = Sizes();
  for (double& own : base) own = Digamma(1 + own);
  std::vector<double> shares(count);
  const auto load = [&](size_t i) {
    for (size_t k = 0; k < count; ++k) shares[k] = memberships_(k, i);
  };
  auto columns = Matrix<double>::Zeros(2 * count, memberships_.columns());
  RETURN_IF_ERROR(context.SerialEach(n, n, [&](size_t i) {
    kernel.SetResiduals(i);
    if (!directed && move) return;
    load(i);
    kernel.AddToColumns(i, shares.data(), columns);
  }));

  // From the last node back, an undirected node's column is complete in time.
  if (move) entropy_ = 0;
  std::vector<double> sums(4 * count);
  std::vector<double> logs(count);
  RETURN_IF_ERROR(context.SerialEach(move ? n : 0, n, [&](size_t step) {
    const size_t i = n - 1 - step;
    kernel.SumRow(i, sums.data());
    for (size_t s = 0; s < 2 * count; ++s)
      sums[(directed ? 2 * count : 0) + s] =
          columns(s, i) + (directed ? 0 : sums[s]);
    logs = base;
    for (size_t s = 0; s < (directed ? 4 : 2) * count; ++s) {
      for (size_t k = 0; k < count; ++k) logs[k] += sums[s] * gains(s, k);
    }
    const double top = std::ranges::max(logs);
    for (size_t k = 0; k < count; ++k)
      shares[k] = logs[k] = std::max(logs[k] - top, -200.0);
    Exp(shares);
    const double total = std::reduce(shares.begin(), shares.end());
    entropy_ += std::log(total) - Dot(shares, logs) / total;
    for (size_t k = 0; k < count; ++k) {
      const double before =
          std::exchange(memberships_(k, i), shares[k] /= total);
      if (directed) shares[k] -= before;
    }
    kernel.AddToColumns(i, shares.data(), columns);
  }));

  Matrix<double> cells(2 * count, count);
  Multiply<double>(columns, Factor<double>(memberships_).Transposed(),
                   cells.row(0));
  for (size_t k = 0; k < count; ++k) {
    for (size_t l = 0; l < count; ++l) {
      const auto sum = [&](size_t first) {
        return cells(first + k, l) +
               (directed || k == l ? 0 : cells(first + l, k));
      };
      variances_(k, l) = 1 / (offset_precision_ + 2 * sum(0));
      offsets_(k, l) = variances_(k, l) * sum(count);
    }
  }
  return absl::OkStatus();
}

std::vector<double> LogisticFit::Means() const {
  std::vector<double> means(offsets_.values().begin(), offsets_.values().end());
  means.insert(means.end(), coefficients_.begin(), coefficients_.end());
  return means;
}

void LogisticFit::SetMeans(const std::vector<double>& means) {
  std::copy_n(means.begin(), offsets_.values().size(), offsets_.row(0));
  std::copy_n(means.rbegin(), coefficients_.size(), coefficients_.rbegin());
}

// Where edges are rare the quadratic bound is far too steep, and plain rounds
// creep. So the means run ahead with momentum, and step back if the bound
// falls.
absl::Status LogisticFit::Improve(int rounds, double tolerance,
                                  const Context& context, double goal) {
  PairTable weights(pairs_->size(), 2, pairs_->directed());
  const PairKernel kernel{*pairs_, weights, memberships_, coefficients_};
  ASSIGN_OR_RETURN(bound_, Touch(kernel, context));
  std::vector<double> last = Means();
  for (int run = 0, quiet = 0; rounds > 0 && quiet < 3;
       --rounds, ++rounds_, ++run) {
    RETURN_IF_ERROR(UpdateCoefficients());
    RETURN_IF_ERROR(UpdateBlocks(
        kernel, blocks() > 1 && rounds_ >= kRoundsInPlace, context));
    std::vector<double> ahead = Means();
    const std::vector<double> before = std::exchange(last, ahead);
    for (size_t i = 0; i < ahead.size(); ++i)
      ahead[i] += (ahead[i] - before[i]) * run / (run + 2);
    SetMeans(ahead);
    ASSIGN_OR_RETURN(double bound, Touch(kernel, context));
    if (!(bound >= bound_) && run > 0) {
      run = 0;
      SetMeans(last);
      ASSIGN_OR_RETURN(bound, Touch(kernel, context));
    }
    const double gain = bound - std::exchange(bound_, bound);
    quiet = gain < std::max(tolerance, (goal - bound) / 20) ? quiet + 1 : 0;
  }
  return absl::OkStatus();
}

}  // namespace graphinfo
