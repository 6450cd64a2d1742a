#include "core/gcn/mixing.h"

#include <algorithm>
#include <cmath>

#include "core/graph/walk.h"

namespace graphinfo {
namespace {

// The rows and columns of some whole components.
SparseMatrix<double> Restrict(const SparseMatrix<double>& matrix,
                              std::span<const uint32_t> nodes) {
  std::vector<uint32_t> places(matrix.rows());
  SparseMatrix<double> part;
  for (const uint32_t node : nodes) {
    places[node] = part.rows();
    part.starts.push_back(part.starts.back() + matrix.starts[node + 1] -
                          matrix.starts[node]);
  }
  part.indices = Buffer<uint32_t>(part.starts.back());
  part.values = Buffer<double>(part.starts.back());
  for (size_t entry = 0; const uint32_t node : nodes) {
    for (size_t k = matrix.starts[node]; k < matrix.starts[node + 1]; ++k) {
      part.indices[entry] = places[matrix.indices[k]];
      part.values[entry++] = matrix.values[k];
    }
  }
  return part;
}

absl::StatusOr<Radius> SecondEigenvalue(const SparseMatrix<double>& shift,
                                        const Stationary& stationary,
                                        std::span<const uint32_t> nodes,
                                        const Context& context) {
  const bool all = nodes.size() == shift.rows();
  const SparseMatrix<double> part =
      all ? SparseMatrix<double>() : Restrict(shift, nodes);
  const SparseMatrix<double>& matrix = all ? shift : part;
  const std::vector<uint32_t>& owner = stationary.components().of_node;
  std::vector<double> amounts(stationary.components().count());
  const auto transient = [&](const double* x, double* y) {
    RETURN_IF_ERROR(Multiply(matrix, x, 1, y, context));
    std::ranges::fill(amounts, 0);
    double run = 0;  // Adding in memory would wait for each store.
    for (size_t i = 0; i < nodes.size(); ++i) {
      run += stationary.root(nodes[i]) * y[i];
      if (i + 1 == nodes.size() || owner[nodes[i + 1]] != owner[nodes[i]])
        amounts[owner[nodes[i]]] += std::exchange(run, 0);
    }
    for (size_t i = 0; i < nodes.size(); ++i)
      y[i] -= amounts[owner[nodes[i]]] * stationary.root(nodes[i]);
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(
      Radius second,
      SpectralRadius(transient, RandomStart(nodes.size()),
                     {static_cast<double>(matrix.starts.back()), true}));
  second.value = second.value < 1e-14 ? 0 : std::min(second.value, 1.0);
  return second;
}

}  // namespace

Stationary::Stationary(const Components& components,
                       std::span<const double> degrees)
    : components_(components), roots_(degrees.size()) {
  std::vector<double> volumes(components.count());
  for (size_t i = 0; i < degrees.size(); ++i)
    volumes[components.of_node[i]] += degrees[i];
  for (size_t i = 0; i < degrees.size(); ++i) {
    if (degrees[i] > 0)
      roots_[i] = std::sqrt(degrees[i] / volumes[components.of_node[i]]);
  }
}

Matrix<double> Stationary::Amounts(const double* x, size_t width) const {
  auto amounts = Matrix<double>::Zeros(components_.count(), width);
  for (size_t i = 0; i < roots_.size(); ++i) {
    double* sums = amounts.row(components_.of_node[i]);
    for (size_t c = 0; c < width; ++c) sums[c] += roots_[i] * x[i * width + c];
  }
  return amounts;
}

absl::StatusOr<Mixing> MixingOf(const SparseMatrix<double>& shift,
                                const Stationary& stationary,
                                const std::vector<bool>& bipartite,
                                double tolerance, const Context& context) {
  const Components& components = stationary.components();
  const uint32_t most = std::ranges::max(components.sizes);
  Mixing mixing{{}, 0, 0};
  // All that are largest go together, so that no order of the nodes decides.
  for (const bool largest : {true, false}) {
    std::vector<uint32_t> nodes;
    bool periodic = false;
    double least_root = 1;
    for (uint32_t node = 0; node < shift.rows(); ++node) {
      const uint32_t own = components.of_node[node];
      if (components.sizes[own] == 1 ||
          (components.sizes[own] == most) != largest)
        continue;
      nodes.push_back(node);
      periodic = periodic || bipartite[own];
      least_root = std::min(least_root, stationary.root(node));
    }
    if (nodes.empty()) continue;
    Radius second{1, 0};
    if (!periodic) {
      ASSIGN_OR_RETURN(second,
                       SecondEigenvalue(shift, stationary, nodes, context));
    }
    if (largest) mixing.second = second;
    const auto raise = [](std::optional<double>& bound,
                          std::optional<double> other) {
      bound = bound && other ? std::max(bound, other) : std::nullopt;
    };
    raise(mixing.at_least, MixingAtLeast(second, tolerance));
    raise(mixing.at_most,
          MixingAtMost(second, least_root * least_root, tolerance));
  }
  return mixing;
}

}  // namespace graphinfo
