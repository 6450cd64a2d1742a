#pragma once

#include <optional>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/graph/operators.h"
#include "core/linalg/decompositions.h"

namespace graphinfo {

struct FilterOptions {
  Operator shift = Operator::kNormalizedLaplacian;
  // Of the powers of the operator S, from the 0th; or, with `chebyshev`, of the
  // polynomials T_k(M), where M is 2 S / radius - I for a Laplacian and
  // S / radius for the rest.
  std::vector<double> coefficients = {1};
  bool chebyshev = false;
  // If not set, the largest modulus of an eigenvalue of S. For a directed
  // graph, a bound on that.
  std::optional<double> radius = {};
};

// A polynomial in a graph operator.
class Filter {
 public:
  // The graph must outlive the filter.
  static absl::StatusOr<Filter> Make(const Graph& graph, FilterOptions options,
                                     const Context& context);

  const FilterOptions& options() const { return options_; }

  // Filters `width` signals, a row for each node, by one sparse product for
  // each degree. T is float or double.
  template <typename T>
  absl::StatusOr<Matrix<T>> Apply(const T* signal, size_t width,
                                  const Context& context) const;

  // What it multiplies an eigenvector of that eigenvalue by.
  Complex Gain(Complex eigenvalue) const;

 private:
  explicit Filter(const Graph& graph) : graph_(&graph) {}

  const Graph* graph_;
  FilterOptions options_;
  // The polynomial's variable is scale_ S + shift_ I.
  double scale_ = 1;
  double shift_ = 0;
};

}  // namespace graphinfo
