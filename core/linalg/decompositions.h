#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/status.h"

// Large dense decompositions, on LAPACK. Each takes one thread, and cannot be
// cancelled.

namespace graphinfo {

template <typename T>
struct Eigenpairs {
  std::vector<T> values;
  // One a row, of length 1, with its first large entry real and positive.
  Matrix<T> vectors;
};

// In ascending order.
absl::StatusOr<Eigenpairs<double>> SymmetricEigenpairs(Matrix<double> a);

absl::StatusOr<std::vector<double>> SymmetricEigenvalues(Matrix<double> a);

using Complex = std::complex<double>;
// Of any square matrix, in ascending order of real and then imaginary part.
absl::StatusOr<Eigenpairs<Complex>> GeneralEigenpairs(const Matrix<double>& a);

// Replaces each row b of `rows` with the c for which c basis = b. False if the
// basis is too near to singular for six digits of c to hold.
bool ToBasis(Matrix<Complex> basis, Matrix<Complex>& rows);

// Replaces each row b of `rows` with the c for which c a = b. False unless a is
// positive definite.
bool SolvePositive(Matrix<double> a, Matrix<double>& rows);

struct TridiagonalPair {
  double value;
  double last;  // The last entry of its unit eigenvector.
};
// The pair of that rank, from 0 for the lowest.
absl::StatusOr<TridiagonalPair> TridiagonalEigenpair(
    std::span<const double> diagonal, std::span<const double> beside,
    size_t rank);

}  // namespace graphinfo
