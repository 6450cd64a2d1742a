#include "core/information/unpaired_graphs.h"

#include <algorithm>

#include "core/base/order.h"
#include "core/information/ball_entropy.h"
#include "core/spatial/spanning_tree.h"

namespace graphinfo {
namespace {

// The mean over some shuffles, which hardly matter in a large sample.
absl::StatusOr<double> MeanOverShuffles(
    size_t n, uint64_t seed,
    absl::FunctionRef<absl::StatusOr<double>(std::span<const uint32_t>)>
        of_order,
    const Context& context) {
  std::vector<double> values(n < 50'000 ? 4 : 1);
  RETURN_IF_ERROR(context.ParallelTry(values.size(), [&](size_t s) {
    ASSIGN_OR_RETURN(const std::vector<uint32_t> order,
                     RandomOrder(n, {seed, "unpairing", s}, context));
    ASSIGN_OR_RETURN(values[s], of_order(order));
    return absl::OkStatus();
  }));
  return context.Sum(values.size(), [&](size_t s) { return values[s]; }) /
         static_cast<double>(values.size());
}

// The rows in `order`. Each from `first` on takes the y of the next.
absl::StatusOr<Matrix<double>> Unpaired(const Points& table, size_t first_y,
                                        std::span<const uint32_t> order,
                                        size_t first, const Context& context) {
  const size_t n = table.size();
  Matrix<double> points(n, table.dimensions());
  RETURN_IF_ERROR(context.ParallelEach(n, table.dimensions(), [&](size_t i) {
    const size_t partner = i < first ? i : i + 1 < n ? i + 1 : first;
    for (size_t j = 0; j < table.dimensions(); ++j)
      points(i, j) = table(order[j < first_y ? i : partner], j);
  }));
  return points;
}

}  // namespace

absl::StatusOr<double> GeometricInformation(const Points& table,
                                            const Variables& variables,
                                            uint64_t seed,
                                            const Context& context) {
  const size_t n = table.size();
  const size_t half = n / 2;
  const auto divergence =
      [&](std::span<const uint32_t> order) -> absl::StatusOr<double> {
    ASSIGN_OR_RETURN(
        const Matrix<double> points,
        Unpaired(table, variables.first_y(), order, half, context));
    ASSIGN_OR_RETURN(const SpanningTrees tree,
                     MinimumSpanningTrees(points, {}, context));
    const double cross = context.Sum(tree.edges.rows(), [&](size_t e) {
      return std::cmp_less(tree.edges(e, 0), half) !=
             std::cmp_less(tree.edges(e, 1), half);
    });
    return 1 - cross * static_cast<double>(n) /
                   static_cast<double>(2 * half * (n - half));
  };
  return MeanOverShuffles(n, seed, divergence, context);
}

absl::StatusOr<Matrix<double>> Copula(const Points& table,
                                      const Context& context) {
  const size_t n = table.size();
  Matrix<double> ranks(n, table.dimensions());
  for (size_t j = 0; j < table.dimensions(); ++j) {
    // Rows are in random order, so equal classes rank at random.
    ASSIGN_OR_RETURN(
        const Buffer<uint32_t> order,
        AscendingOrder(n, [&](size_t i) { return table(i, j); }, context));
    RETURN_IF_ERROR(context.ParallelEach(n, 1, [&](size_t rank) {
      ranks(order[rank], j) = static_cast<double>(rank);
    }));
  }
  return ranks;
}

absl::StatusOr<double> CopulaEntropy(const Points& table, double alpha, int k,
                                     uint64_t seed, const Context& context) {
  ASSIGN_OR_RETURN(const Matrix<double> ranks, Copula(table, context));
  const auto entropy =
      [&](std::span<const uint32_t> order) -> absl::StatusOr<double> {
    Matrix<double> points(table.size(), table.dimensions());
    std::vector<uint32_t> column(order.begin(), order.end());
    RandomStream random(seed, "columns", Digest(order.front(), order.back()));
    for (size_t j = 0; j < table.dimensions(); ++j) {
      random.Shuffle<uint32_t>(column);
      for (size_t i = 0; i < column.size(); ++i) points(i, j) = column[i];
    }
    return NeighborGraphEntropy(points, alpha, {k}, context);
  };
  ASSIGN_OR_RETURN(const double own,
                   NeighborGraphEntropy(ranks, alpha, {k}, context));
  ASSIGN_OR_RETURN(const double uniform,
                   MeanOverShuffles(table.size(), seed, entropy, context));
  return own - uniform;
}

absl::StatusOr<double> CopulaInformation(const Points& table,
                                         const Variables& variables,
                                         double alpha, int k, uint64_t seed,
                                         const Context& context) {
  const size_t n = table.size();
  ASSIGN_OR_RETURN(const Matrix<double> ranks, Copula(table, context));
  const auto entropy =
      [&](std::span<const uint32_t> order) -> absl::StatusOr<double> {
    ASSIGN_OR_RETURN(const Matrix<double> points,
                     Unpaired(ranks, variables.first_y(), order, 0, context));
    return NeighborGraphEntropy(points, alpha, {k}, context);
  };
  ASSIGN_OR_RETURN(const double paired,
                   NeighborGraphEntropy(ranks, alpha, {k}, context));
  ASSIGN_OR_RETURN(const double apart,
                   MeanOverShuffles(n, seed, entropy, context));
  return apart - paired;
}

}  // namespace graphinfo
