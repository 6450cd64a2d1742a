#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/graph/components.h"
#include "core/linalg/lanczos.h"
#include "core/linalg/sparse.h"

namespace graphinfo {

// What S^k tends to, for S = D^-1/2 A D^-1/2: on each component with edges, the
// projection on D^1/2 1.
class Stationary {
 public:
  // The components must outlive it.
  Stationary(const Components& components, std::span<const double> degrees);

  const Components& components() const { return components_; }
  // The root of a node's share of the degrees of its component.
  double root(size_t node) const { return roots_[node]; }
  // How much of that vector is in each column of x: a row for each component.
  Matrix<double> Amounts(const double* x, size_t width) const;

 private:
  const Components& components_;
  std::vector<double> roots_;
};

struct Mixing {
  // Of the largest component.
  Radius second;
  // The steps until a walk on any component is near its long run. Not set if
  // one is bipartite.
  std::optional<double> at_least;
  std::optional<double> at_most;
};

absl::StatusOr<Mixing> MixingOf(const SparseMatrix<double>& shift,
                                const Stationary& stationary,
                                const std::vector<bool>& bipartite,
                                double tolerance, const Context& context);

}  // namespace graphinfo
