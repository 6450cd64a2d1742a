#include "core/graph/operators.h"

#include <algorithm>
#include <cmath>

namespace graphinfo {
namespace {

// Every operator is diagonal + left A right.
struct Scalings {
  std::vector<double> diagonal;
  std::vector<double> left;
  std::vector<double> right;  // Empty for all 1.
};

bool GainsLoop(const Graph& graph, Operator kind, size_t node) {
  return kind == Operator::kGcn &&
         (graph.loops() == 0 || graph.Weight(node, node) == 0);
}

std::vector<double> ColumnSums(const Graph& graph, Operator kind) {
  std::vector<double> sums(graph.size());
  for (size_t node = 0; node < graph.size(); ++node) {
    sums[node] += GainsLoop(graph, kind, node) ? 1 : 0;
    graph.EachArc(node,
                  [&](uint32_t to, double weight) { sums[to] += weight; });
  }
  return sums;
}

std::vector<double> InverseRoots(std::vector<double> values) {
  for (double& value : values) value = value > 0 ? 1 / std::sqrt(value) : 0;
  return values;
}

Scalings ScalingsOf(const Graph& graph, Operator kind) {
  const size_t n = graph.size();
  Scalings scalings{std::vector<double>(n), std::vector<double>(n, 1), {}};
  if (kind == Operator::kAdjacency) return scalings;
  auto& [diagonal, left, right] = scalings;
  const std::vector<double> degrees = DegreesOf(graph, kind);
  if (kind != Operator::kLaplacian && kind != Operator::kRandomWalk) {
    left = InverseRoots(degrees);
    right = graph.directed() ? InverseRoots(ColumnSums(graph, kind)) : left;
  }
  for (size_t i = 0; i < n; ++i) {
    if (IsLaplacian(kind)) {
      diagonal[i] = kind == Operator::kLaplacian ? degrees[i]
                    : degrees[i] > 0             ? 1
                                                 : 0;
      left[i] = -left[i];
    } else if (kind == Operator::kRandomWalk) {
      diagonal[i] = degrees[i] > 0 ? 0 : 1;
      left[i] = degrees[i] > 0 ? 1 / degrees[i] : 0;
    } else if (GainsLoop(graph, kind, i)) {
      diagonal[i] = left[i] * right[i];
    }
  }
  return scalings;
}

}  // namespace

std::vector<double> DegreesOf(const Graph& graph, Operator kind) {
  std::vector<double> degrees = graph.Degrees();
  for (size_t node = 0; node < graph.size(); ++node)
    degrees[node] += GainsLoop(graph, kind, node) ? 1 : 0;
  return degrees;
}

template <typename T>
absl::StatusOr<SparseMatrix<T>> MakeOperator(const Graph& graph, Operator kind,
                                             const Context& context,
                                             double scale, double shift) {
  if (kind != Operator::kAdjacency)
    RETURN_IF_ERROR(graph.CheckNoNegativeWeights());
  Scalings scalings = ScalingsOf(graph, kind);
  SparseMatrix<T> matrix{std::vector<size_t>(graph.size() + 1)};
  for (size_t node = 0; node < graph.size(); ++node) {
    double& diagonal = scalings.diagonal[node];
    diagonal = scale * diagonal + shift;
    matrix.starts[node + 1] = matrix.starts[node] + (diagonal != 0 ? 1 : 0) +
                              graph.Neighbors(node).size();
  }
  matrix.indices = Buffer<uint32_t>(matrix.starts.back());
  matrix.values = Buffer<T>(matrix.starts.back());
  RETURN_IF_ERROR(context.ParallelEach(
      graph.size(), graph.arcs() / (graph.size() + 1), [&](size_t node) {
        size_t entry = matrix.starts[node];
        const auto add = [&](uint32_t column, double value) {
          matrix.indices[entry] = column;
          matrix.values[entry++] = static_cast<T>(value);
        };
        // Beside a loop the diagonal has two entries, which a product adds up.
        if (scalings.diagonal[node] != 0) add(node, scalings.diagonal[node]);
        const double left = scale * scalings.left[node];
        graph.EachArc(node, [&](uint32_t target, double weight) {
          add(target,
              left * weight *
                  (scalings.right.empty() ? 1 : scalings.right[target]));
        });
      }));
  return matrix;
}

template absl::StatusOr<SparseMatrix<float>> MakeOperator(const Graph&,
                                                          Operator,
                                                          const Context&,
                                                          double, double);
template absl::StatusOr<SparseMatrix<double>> MakeOperator(const Graph&,
                                                           Operator,
                                                           const Context&,
                                                           double, double);

}  // namespace graphinfo
