// LAPACK's tables are column-major, so it sees the transpose of each of ours.

#include "core/linalg/decompositions.h"

#define HAVE_LAPACK_CONFIG_H
#define LAPACK_COMPLEX_CPP
#include <lapack.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/linalg/blas_turn.h"

namespace graphinfo {
namespace {

absl::Status Outcome(const char* routine, int info) {
  return info == 0 ? absl::OkStatus()
                   : absl::InternalError(absl::StrCat(
                         "LAPACK's ", routine, " failed with code ", info));
}

// Entries of one size differ by rounding, so the largest would be a lottery.
template <typename T>
void FixPhases(Matrix<T>& vectors) {
  for (size_t i = 0; i < vectors.rows(); ++i) {
    const std::span<T> vector(vectors.row(i), vectors.columns());
    const double large = 0.3 / std::sqrt(vector.size());
    const T first = *std::ranges::find_if(
        vector, [&](T entry) { return std::abs(entry) > large; });
    for (T& entry : vector) entry *= std::abs(first) / first;
  }
}

// With `vectors`, they replace the matrix.
absl::StatusOr<std::vector<double>> Diagonalize(Matrix<double>& a,
                                                bool vectors) {
  const auto n = static_cast<int>(a.rows());
  std::vector<double> values(n);
  if (n == 0) return values;
  const int doubles = 1 + 70 * n + (vectors ? 2 * n * n : 0);
  const int integers = 3 + 5 * n;
  Buffer<double> work(doubles);
  Buffer<int> integer_work(integers);
  int info = 0;
  const BlasTurn turn;
  LOAD_BLAS(dsyevd_);
  LAPACK_dsyevd(vectors ? "V" : "N", "L", &n, a.row(0), &n, values.data(),
                work.data(), &doubles, integer_work.data(), &integers, &info);
  RETURN_IF_ERROR(Outcome("dsyevd", info));
  return values;
}

}  // namespace

absl::StatusOr<Eigenpairs<double>> SymmetricEigenpairs(Matrix<double> a) {
  ASSIGN_OR_RETURN(std::vector<double> values, Diagonalize(a, true));
  FixPhases(a);
  return Eigenpairs<double>{std::move(values), std::move(a)};
}

absl::StatusOr<std::vector<double>> SymmetricEigenvalues(Matrix<double> a) {
  return Diagonalize(a, false);
}

absl::StatusOr<Eigenpairs<Complex>> GeneralEigenpairs(const Matrix<double>& a) {
  const auto n = static_cast<int>(a.rows());
  Matrix<double> columns(n, n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) columns(j, i) = a(i, j);
  }
  std::vector<double> real(n);
  std::vector<double> imaginary(n);
  Matrix<double> packed(n, n);
  const int doubles = 140 * n;
  Buffer<double> work(doubles);
  int info = 0;
  const BlasTurn turn;
  LOAD_BLAS(dgeev_);
  LAPACK_dgeev("N", "V", &n, columns.row(0), &n, real.data(), imaginary.data(),
               nullptr, &n, packed.row(0), &n, work.data(), &doubles, &info);
  RETURN_IF_ERROR(Outcome("dgeev", info));

  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](int k) { return std::pair(real[k], imaginary[k]); });
  Eigenpairs<Complex> pairs{{}, Matrix<Complex>(n, n)};
  for (const int k : order) {
    // Conjugate vectors share two rows: their real, then imaginary parts.
    for (int j = 0; j < n; ++j) {
      pairs.vectors(pairs.values.size(), j) =
          imaginary[k] > 0   ? Complex(packed(k, j), packed(k + 1, j))
          : imaginary[k] < 0 ? Complex(packed(k - 1, j), -packed(k, j))
                             : packed(k, j);
    }
    pairs.values.emplace_back(real[k], imaginary[k]);
  }
  FixPhases(pairs.vectors);
  return pairs;
}

bool ToBasis(Matrix<Complex> basis, Matrix<Complex>& rows) {
  const auto n = static_cast<int>(basis.rows());
  const auto count = static_cast<int>(rows.rows());
  LOAD_BLAS(zlange_);
  const double norm = LAPACK_zlange("1", &n, &n, basis.row(0), &n, nullptr);
  std::vector<int> pivots(n);
  int info = 0;
  const BlasTurn turn;
  LOAD_BLAS(zgesv_);
  LAPACK_zgesv(&n, &count, basis.row(0), &n, pivots.data(), rows.row(0), &n,
               &info);
  if (info != 0) return false;
  std::vector<Complex> work(2 * pivots.size());
  std::vector<double> real_work(2 * pivots.size());
  double inverse_condition = 0;
  LOAD_BLAS(zgecon_);
  LAPACK_zgecon("1", &n, basis.row(0), &n, &norm, &inverse_condition,
                work.data(), real_work.data(), &info);
  // A defective eigenvalue splits by the root of the rounding error.
  return info == 0 && inverse_condition > 1e-7;
}

bool SolvePositive(Matrix<double> a, Matrix<double>& rows) {
  const auto n = static_cast<int>(a.rows());
  const auto count = static_cast<int>(rows.rows());
  int info = 0;
  const BlasTurn turn;
  LOAD_BLAS(dposv_);
  LAPACK_dposv("L", &n, &count, a.row(0), &n, rows.row(0), &n, &info);
  return info == 0;
}

absl::StatusOr<TridiagonalPair> TridiagonalEigenpair(
    std::span<const double> diagonal, std::span<const double> beside,
    size_t rank) {
  const size_t size = diagonal.size();
  const auto n = static_cast<int>(size);
  const auto place = static_cast<int>(rank + 1);
  std::vector<double> d(diagonal.begin(), diagonal.end());
  std::vector<double> e(beside.begin(), beside.end());
  std::vector<double> values(size);
  std::vector<double> vector(size);
  std::vector<double> work(5 * size);
  std::vector<int> integer_work(6 * size);
  const double unused = 0;
  int found = 0;
  int info = 0;
  const BlasTurn turn;
  LOAD_BLAS(dstevx_);
  LAPACK_dstevx("V", "I", &n, d.data(), e.data(), &unused, &unused, &place,
                &place, &unused, &found, values.data(), vector.data(), &n,
                work.data(), integer_work.data(), &integer_work[5 * size],
                &info);
  RETURN_IF_ERROR(Outcome("dstevx", info));
  return TridiagonalPair{values[0], vector.back()};
}

}  // namespace graphinfo
