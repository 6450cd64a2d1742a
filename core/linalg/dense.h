#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/base/matrix.h"

// Small dense algebra, on one thread. Callers split long tables into ranges.

namespace graphinfo {

Matrix<double> Identity(size_t size);
Matrix<double> Product(const Points& a, const Points& b);
// a' b
Matrix<double> CrossProduct(const Points& a, const Points& b);
// a a'
Matrix<double> Gram(const Points& a);
// The lower triangular L with L L' = a. Nothing unless a is symmetric and
// positive definite.
std::optional<Matrix<double>> CholeskyRoot(const Points& a);
// The same in the place of a, of which it reads the lower triangle.
bool FactorInPlace(Matrix<double>& a);
// The inverse of a lower triangular matrix.
Matrix<double> LowerInverse(const Points& a);
// The positive semidefinite matrix nearest to a symmetric one.
Matrix<double> NearestSemidefinite(const Points& a);
// The orthogonal matrix nearest to a square one.
Matrix<double> NearestOrthogonal(const Points& a);
// The leading left and right ones, as columns.
std::pair<Matrix<double>, Matrix<double>> SingularVectors(const Points& a,
                                                          size_t count);
// Minimises |basis c - targets|. The basis may be rank deficient.
Matrix<double> LeastSquares(const Points& basis, const Points& targets);
// The same, given basis' basis and basis' targets.
Matrix<double> SolveNormalEquations(const Points& squares, const Points& right);
// The map from targets to that c.
Matrix<double> PseudoInverse(const Points& basis);

}  // namespace graphinfo
