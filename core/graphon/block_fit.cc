#include "core/graphon/block_fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/special.h"
#include "core/graphon/block_sweep.h"
#include "core/linalg/products.h"

namespace graphinfo {
namespace {

Assignments Likeliest(const Matrix<double>& memberships, size_t blocks) {
  Assignments assignments(memberships.rows());
  for (size_t i = 0; i < assignments.size(); ++i) {
    const double* row = memberships.row(i);
    assignments[i] = std::max_element(row, row + blocks) - row;
  }
  return assignments;
}

}  // namespace

BlockFit::BlockFit(const BlockData& data, Assignments start, size_t blocks,
                   bool free_prior)
    : data_(&data),
      free_prior_(free_prior),
      counts_(data.Count(start, blocks)),
      assignments_(std::move(start)),
      memberships_(
          Matrix<double>::Zeros(data.size(), BlockSweep::WidthFor(blocks))),
      totals_(
          Matrix<double>::Zeros(data.sides().size(), memberships_.columns())),
      history_{data.Bound(counts_)} {
  if (free_prior_) history_[0] = data.ChoosePrior(counts_, bound());
  for (size_t i = 0; i < data.size(); ++i) {
    memberships_(i, assignments_[i]) = 1;
    for (size_t s = 0; s < totals_.rows(); ++s)
      totals_(s, assignments_[i]) += data.sides()[s].factors[i];
  }
}

Matrix<double> BlockFit::Gains() const {
  const size_t width = memberships_.columns();
  auto gains = Matrix<double>::Zeros(1 + 2 * totals_.rows() * width, width);
  for (size_t k = 0; k < width; ++k)
    gains(0, k) = k < blocks() ? Digamma(1 + counts_.sizes[k]) : -1e300;
  for (size_t k = 0; k < blocks(); ++k) {
    for (size_t l = data_->directed() ? 0 : k; l < blocks(); ++l) {
      const auto [first, second] = data_->Posterior(counts_, k, l);
      const bool binary = data_->law() == EdgeLaw::kBernoulli;
      const double against = binary ? Digamma(second) : std::log(second);
      const double edge = Digamma(first) - against;
      const double pair =
          binary ? against - Digamma(first + second) : -first / second;
      const size_t back = data_->directed() ? 1 + 2 * width : 1;
      gains(1 + l, k) = gains(back + k, l) = edge;
      gains(1 + width + l, k) = gains(back + width + k, l) = pair;
    }
  }
  return gains;
}

// An edge is counted at its later end, when both ends have been updated.
absl::Status BlockFit::Sweep(const Context& context) {
  constexpr size_t kChunk = 128;
  const size_t width = memberships_.columns();
  const size_t sides = totals_.rows();
  const Matrix<double> gains = Gains();
  const BlockSweep sweep{*data_, gains, memberships_, totals_};
  // The last column, after some padding, sums the memberships.
  auto earlier =
      Matrix<double>::Zeros(kChunk, (sides + 1) * width + BlockSweep::kPadding);
  for (size_t i = 0; i < kChunk; ++i) earlier(i, earlier.columns() - 1) = 1;
  auto sums = Matrix<double>::Zeros(width, earlier.columns());
  counts_.entropy = 0;
  RETURN_IF_ERROR(
      context.SerialFor(data_->size(), kChunk, [&](size_t begin, size_t end) {
        counts_.entropy += sweep.Update(begin, end, earlier);
        Multiply<double>(
            Factor<double>(memberships_).Rows(begin, end).Transposed(),
            Factor<double>(earlier).Rows(0, end - begin), sums.row(0), 1);
      }));
  for (size_t k = 0; k < blocks(); ++k) {
    counts_.sizes[k] = sums(k, sums.columns() - 1);
    for (size_t l = 0; l < blocks(); ++l) {
      counts_.edges[k * blocks() + l] =
          sums(k, l) + sums(l, (sides - 1) * width + k);
      counts_.pairs[k * blocks() + l] =
          totals_(0, k) * totals_(sides - 1, l) - sums(k, sides * width + l);
    }
  }
  history_.push_back(data_->Bound(counts_));
  return absl::OkStatus();
}

absl::Status BlockFit::Improve(int sweeps, double tolerance, double goal,
                               const Context& context) {
  if (frozen() || blocks() == 1) return absl::OkStatus();
  const size_t before = history_.size();
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    const size_t done = history_.size() - 1;
    const double gain = done < 1 ? INFINITY : bound() - history_[done - 1];
    // Generously, what is left if the gains go on shrinking as they have.
    const double ratio =
        done < 2
            ? 0.5
            : std::min(gain / (history_[done - 1] - history_[done - 2]), 0.9);
    if (gain < tolerance ||
        bound() + gain * (1 + 2 * ratio / (1 - ratio)) < goal)
      break;
    RETURN_IF_ERROR(Sweep(context));
  }
  if (history_.size() == before) return absl::OkStatus();
  assignments_ = Likeliest(memberships_, blocks());
  if (free_prior_) history_.back() = data_->ChoosePrior(counts_, bound());
  return absl::OkStatus();
}

}  // namespace graphinfo
