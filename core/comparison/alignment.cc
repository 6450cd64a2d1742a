#include "core/comparison/alignment.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/graph/canonical.h"
#include "core/graphon/clustering.h"
#include "core/graphon/surface.h"
#include "core/linalg/products.h"
#include "core/linalg/subspace.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

std::vector<double> RowSums(const Matrix<double>& matrix) {
  std::vector<double> sums(matrix.rows());
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] = std::reduce(matrix.row(i), matrix.row(i + 1));
  return sums;
}

}  // namespace

absl::StatusOr<Order> RefinedOrder(const Matrix<double>& matrix,
                                   const Context& context) {
  return CanonicalOrder(Sparse(matrix), context);
}

absl::StatusOr<Order> SpectralOrder(const Matrix<double>& matrix,
                                    const Context& context) {
  ASSIGN_OR_RETURN(LeadingPairs pairs,
                   RoughEigenpairs(
                       [&](const double* x, size_t width, double* y) {
                         return Multiply<double>(
                             matrix, {x, matrix.rows(), width}, y, context);
                       },
                       matrix.rows(), 8, context));
  // Cubes leave little of the noise's eigenvectors.
  for (size_t cell = 0; cell < pairs.vectors.values().size(); ++cell)
    pairs.vectors.values()[cell] *=
        std::pow(pairs.values[cell % pairs.values.size()], 3);
  return Seriate(pairs.vectors, RowSums(matrix));
}

absl::Status SwapToward(const Matrix<double>& target,
                        const Matrix<double>& matrix, Order& order,
                        const Context& context) {
  const size_t n = order.size();
  const int rounds = n <= 200 ? 40 : n <= 1500 ? 8 : 3;
  Matrix<double> agreement(n, n);
  Order best = order;
  double most = -INFINITY;
  // All swaps of a round go by one table, so fewer are made once that misleads.
  for (size_t round = 0, swaps = n; swaps > 0; ++round) {
    Matrix<double> moved = Reordered(matrix, order);
    if (const double overlap = Dot(target.values(), moved.values());
        overlap > most) {
      most = overlap;
      best = order;
    } else {
      swaps /= 4;
      moved = Reordered(matrix, order = best);
    }
    if (std::cmp_equal(round, rounds)) break;
    RETURN_IF_ERROR(Multiply<double>(target, moved, agreement.row(0), context));
    std::vector<std::tuple<double, uint32_t, uint32_t>> gains(n);
    for (uint32_t i = 0; i < n; ++i) {
      for (uint32_t j = 0; j < n; ++j) {
        const double between =
            (target(i, i) + target(j, j) - 2 * target(i, j)) *
            (moved(i, i) + moved(j, j) - 2 * moved(i, j)) / 2;
        gains[i] =
            std::max(gains[i], {agreement(i, j) + agreement(j, i) -
                                    agreement(i, i) - agreement(j, j) + between,
                                i, j});
      }
    }
    std::ranges::sort(gains, std::greater());
    if (std::get<0>(gains[0]) <= 1e-12 * std::abs(most)) break;
    std::vector<bool> taken(n);
    for (size_t made = 0; const auto& [gain, i, j] : gains) {
      if (gain <= 0 || taken[i] || taken[j] || made++ >= swaps) continue;
      taken[i] = taken[j] = true;
      std::swap(order[i], order[j]);
    }
  }
  order = best;
  return absl::OkStatus();
}

}  // namespace graphinfo
