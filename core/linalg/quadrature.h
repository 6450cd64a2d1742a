#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/status.h"
#include "core/linalg/sparse.h"

namespace graphinfo {

// A sum over eigenvalues, or what stands in for it.
struct SpectralRule {
  double Sum(absl::FunctionRef<double(double)> f) const;

  std::vector<double> values;
  std::vector<double> weights;
};

// Stochastic Lanczos quadrature (Ubaru, Chen and Saad). For a vector z of
// random signs, z' f(A) z has the mean tr f(A), and s steps from z give a rule
// for it that is exact to degree 2 s - 1. The probes share each pass over A.
class TraceProbes {
 public:
  static constexpr size_t kProbes = 8;

  // `bottom` is a unit eigenvector of A's lowest eigenvalue, `lowest`. It is
  // counted exactly, and not probed. A must outlive this.
  TraceProbes(const SparseMatrix<float>& a, std::span<const double> bottom,
              double lowest, RandomStream seeds);

  absl::Status Step(const Context& context);
  size_t steps() const { return diagonal_.size(); }

  // Gauss's rule, or with `radau` the one that has a value at `lowest`. If the
  // derivatives of f alternate in sign, z' f(A) z lies between the two.
  absl::StatusOr<SpectralRule> Rule(size_t probe, bool radau) const;

 private:
  using Lanes = std::array<double, kProbes>;

  const SparseMatrix<float>& a_;
  double lowest_;
  // A column for each probe. They are not scaled to length 1.
  Matrix<float> previous_;
  Matrix<float> current_;
  Matrix<float> next_;
  std::vector<Lanes> lengths_;
  std::vector<Lanes> diagonal_;
};

}  // namespace graphinfo
