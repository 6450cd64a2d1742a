#include "core/comparison/cut_norm.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <vector>

#include "core/base/random.h"
#include "core/comparison/node_union.h"
#include "core/graph/operators.h"
#include "core/linalg/lanczos.h"

namespace graphinfo {
namespace {

std::vector<uint32_t> LiveRows(const SparseMatrix<double>& matrix) {
  std::vector<uint32_t> rows;
  for (uint32_t i = 0; i < matrix.rows(); ++i) {
    if (matrix.starts[i + 1] > matrix.starts[i]) rows.push_back(i);
  }
  return rows;
}

// Each column is a start; the odd ones look for a negative sum.
absl::StatusOr<double> Alternate(const SparseMatrix<double>& matrix,
                                 const SparseMatrix<double>& transposed,
                                 uint64_t seed, const Context& context) {
  const size_t n = matrix.rows();
  const size_t width = matrix.starts.back() + n < 100'000 ? 128 : 16;
  Matrix<double> sets(n, width);
  Matrix<double> sums(n, width);
  QuickStream random({seed, "cut"});
  for (size_t cell = 0; cell < n * width; ++cell)
    sets.values()[cell] =
        cell % width < 2 ? 1 : static_cast<double>(random.Bits() & 1);
  std::vector<double> last(width);
  for (int round = 0; round < 100; ++round) {
    RETURN_IF_ERROR(Multiply(round % 2 == 0 ? matrix : transposed, sets.row(0),
                             width, sums.row(0), context));
    std::vector<double> totals(width);
    for (size_t i = 0; i < n; ++i) {
      for (size_t c = 0; c < width; ++c) {
        const double gain = c % 2 == 0 ? sums(i, c) : -sums(i, c);
        sets(i, c) = gain > 0 ? 1 : 0;
        totals[c] += std::max(gain, 0.0);
      }
    }
    const bool rising = !std::ranges::equal(
        totals, last,
        [](double now, double before) { return now <= before * (1 + 1e-4); });
    last = totals;
    if (!rising) break;
  }
  return std::ranges::max(last);
}

}  // namespace

// In Gray code each set of rows differs from the last by one. The best columns
// for it are all those of one sign.
double SmallCutNorm(const Matrix<double>& matrix, double enough) {
  std::vector<double> sums(matrix.columns());
  double best = 0;
  for (uint32_t step = 1; step < uint32_t{1} << matrix.rows() && best <= enough;
       ++step) {
    const int row = std::countr_zero(step);
    const double sign = ((step >> (row + 1)) & 1) == 0 ? 1 : -1;
    double total = 0;
    double sizes = 0;
    for (size_t j = 0; j < sums.size(); ++j) {
      total += sums[j] += sign * matrix(row, j);
      sizes += std::abs(sums[j]);
    }
    best = std::max(best, (sizes + std::abs(total)) / 2);
  }
  return best;
}

absl::StatusOr<Bracket> CutNorm(const SparseMatrix<double>& matrix,
                                uint64_t seed, const Context& context) {
  const std::span<const double> values(matrix.values.data(),
                                       matrix.starts.back());
  std::array<double, 2> parts{};
  for (const double value : values) parts[value > 0 ? 0 : 1] += std::abs(value);
  const double most = std::ranges::max(parts);
  if (std::ranges::min(parts) == 0) return Bracket{most, most};

  const SparseMatrix<double> transposed = Transposed(matrix);
  const std::vector<uint32_t> rows = LiveRows(matrix);
  const std::vector<uint32_t> columns = LiveRows(transposed);
  if (rows.size() <= kExactCutRows && columns.size() <= 2 * kExactCutRows) {
    auto small = Matrix<double>::Zeros(rows.size(), columns.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t k = matrix.starts[rows[i]]; k < matrix.starts[rows[i] + 1];
           ++k)
        small(i, std::ranges::lower_bound(columns, matrix.indices[k]) -
                     columns.begin()) += values[k];
    }
    const double norm = SmallCutNorm(small);
    return Bracket{norm, norm};
  }
  ASSIGN_OR_RETURN(const double found,
                   Alternate(matrix, transposed, seed, context));
  std::vector<double> half(matrix.rows());
  ASSIGN_OR_RETURN(
      const Radius square,
      SpectralRadius(
          [&](const double* x, double* y) {
            RETURN_IF_ERROR(
                Multiply(matrix, x, 1, half.data(), context, {1 / most}));
            return Multiply(transposed, half.data(), 1, y, context, {1 / most});
          },
          RandomStart(matrix.rows()),
          {.cost = 2.0 * static_cast<double>(values.size()), .rough = true}));
  const double spectral =
      most * std::sqrt((square.value + square.error) *
                       static_cast<double>(rows.size() * columns.size()));
  return Bracket{found, std::max(found, std::min(most, spectral))};
}

absl::StatusOr<Bracket> CutNorm(const Graph& graph, const Graph& other,
                                uint64_t seed, Context& context) {
  ASSIGN_OR_RETURN(const NodeUnion nodes, NodeUnion::Of(graph, other, context));
  const size_t n = nodes.size;
  const std::vector<uint32_t>& moved = nodes.of_other;
  if (n == 0) return Bracket{};
  EdgeList edges{n};
  std::vector<double> weights;
  for (const bool second : {false, true}) {
    const Graph* own = second ? &other : &graph;
    for (uint32_t i = 0; i < own->size(); ++i) {
      own->EachArc(i, [&](uint32_t j, double weight) {
        edges.ends.insert(edges.ends.end(),
                          {second ? moved[i] : i, second ? moved[j] : j});
        weights.push_back(second ? -weight : weight);
      });
    }
  }
  edges.weights = weights;
  Context quiet(&context);
  ASSIGN_OR_RETURN(const Graph difference,
                   Graph::Make("", std::move(edges),
                               {.directed = true, .sum_repeats = true}, quiet));
  ASSIGN_OR_RETURN(
      const SparseMatrix<double> matrix,
      MakeOperator<double>(difference, Operator::kAdjacency, context));
  ASSIGN_OR_RETURN(const Bracket norm, CutNorm(matrix, seed, context));
  const auto cells = static_cast<double>(n * n);
  return Bracket{norm.lower / cells, norm.upper / cells};
}

}  // namespace graphinfo
