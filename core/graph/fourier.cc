#include "core/graph/fourier.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linalg/products.h"

namespace graphinfo {

absl::StatusOr<FourierBasis> FourierBasis::Of(const Graph& graph, Operator kind,
                                              const Context& context) {
  const size_t n = graph.size();
  if (n > MaxNodes(graph))
    return TooLarge(graph.name(), ": has ", n,
                    " nodes; the limit for a Fourier transform is ",
                    MaxNodes(graph), ", but filters have none");
  ASSIGN_OR_RETURN(const SparseMatrix<double> sparse,
                   MakeOperator<double>(graph, kind, context));
  FourierBasis basis;
  basis.directed_ = graph.directed();
  basis.scales_.assign(n, 1);
  if (kind == Operator::kRandomWalk && !graph.directed()) {
    // D^1/2 P D^-1/2 is symmetric.
    basis.scales_ = graph.Degrees();
    for (double& scale : basis.scales_)
      scale = scale > 0 ? std::sqrt(scale) : 1;
  }
  Matrix<double> dense = Matrix<double>::Zeros(n, n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t k = sparse.starts[i]; k < sparse.starts[i + 1]; ++k) {
      const size_t j = sparse.indices[k];
      dense(i, j) += sparse.values[k] * basis.scales_[i] / basis.scales_[j];
    }
  }
  if (graph.directed()) {
    ASSIGN_OR_RETURN(basis.general_, GeneralEigenpairs(dense));
    return basis;
  }
  ASSIGN_OR_RETURN(Eigenpairs<double> pairs,
                   SymmetricEigenpairs(std::move(dense)));
  basis.general_.values.assign(pairs.values.begin(), pairs.values.end());
  basis.orthonormal_ = std::move(pairs.vectors);
  return basis;
}

Complex FourierBasis::Entry(size_t node, size_t k) const {
  return directed_ ? general_.vectors(k, node)
                   : orthonormal_(k, node) / scales_[node];
}

absl::StatusOr<Matrix<Complex>> FourierBasis::Transform(
    const Points& signal, const Context& context) const {
  const size_t n = signal.size();
  const size_t width = signal.dimensions();
  Matrix<Complex> spectrum(n, width);
  if (!directed_) {
    Matrix<double> scaled(n, width);
    for (size_t i = 0; i < n * width; ++i)
      scaled.values()[i] = signal.row(0)[i] * scales_[i / width];
    Matrix<double> real(n, width);
    RETURN_IF_ERROR(
        Multiply<double>(orthonormal_, scaled, real.row(0), context));
    std::ranges::copy(real.values(), spectrum.row(0));
    return spectrum;
  }
  Matrix<Complex> rows(width, n);
  for (size_t i = 0; i < n * width; ++i)
    rows(i % width, i / width) = signal.row(0)[i];
  if (!ToBasis(general_.vectors.Copy(), rows))
    return Invalid(
        "spectrum: this directed graph's operator has too few independent "
        "eigenvectors for a Fourier transform; filters work without one");
  for (size_t i = 0; i < n * width; ++i)
    spectrum.values()[i] = rows(i % width, i / width);
  return spectrum;
}

absl::StatusOr<Matrix<double>> FourierBasis::Invert(
    const Points& spectrum, const Context& context) const {
  if (directed_)
    return Invalid(
        "inverse: the spectrum of a directed graph is complex; multiply it by "
        "the eigenvectors");
  const size_t width = spectrum.dimensions();
  Matrix<double> signal(spectrum.size(), width);
  RETURN_IF_ERROR(Multiply<double>(Factor<double>(orthonormal_).Transposed(),
                                   {spectrum.row(0), spectrum.size(), width},
                                   signal.row(0), context));
  for (size_t i = 0; i < signal.values().size(); ++i)
    signal.values()[i] /= scales_[i / width];
  return signal;
}

}  // namespace graphinfo
