#pragma once

#include <cstddef>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/graph/operators.h"
#include "core/linalg/decompositions.h"

namespace graphinfo {

// The eigenvectors of an operator, in which signals have a spectrum.
class FourierBasis {
 public:
  static size_t MaxNodes(const Graph& graph) {
    return graph.directed() ? 4'000 : 10'000;
  }

  // Takes time n^3.
  static absl::StatusOr<FourierBasis> Of(const Graph& graph, Operator kind,
                                         const Context& context);

  // In ascending order of real part.
  const std::vector<Complex>& eigenvalues() const { return general_.values; }
  // Entry `node` of eigenvector k.
  Complex Entry(size_t node, size_t k) const;

  // How much of each eigenvector, a row, is in each signal, a column.
  absl::StatusOr<Matrix<Complex>> Transform(const Points& signal,
                                            const Context& context) const;
  // The signals with that spectrum. Not for a directed graph.
  absl::StatusOr<Matrix<double>> Invert(const Points& spectrum,
                                        const Context& context) const;

 private:
  bool directed_ = false;
  Eigenpairs<Complex> general_;  // Without vectors, unless directed.
  // Otherwise the eigenvectors are these orthonormal rows, divided entry by
  // entry by `scales_`.
  Matrix<double> orthonormal_;
  std::vector<double> scales_;
};

}  // namespace graphinfo
