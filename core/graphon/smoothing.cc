#include "core/graphon/smoothing.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/linalg/products.h"

namespace graphinfo {
namespace {

int16_t WidestGap(const int16_t* a, const int16_t* b, size_t begin,
                  size_t end) {
  int16_t high = 0;
  int16_t low = 0;
  for (size_t k = begin; k < end; ++k) {
    const auto gap = static_cast<int16_t>(a[k] - b[k]);
    high = std::max(high, gap);
    low = std::min(low, gap);
  }
  return std::max(high, static_cast<int16_t>(-low));
}

absl::StatusOr<Matrix<int16_t>> CommonNeighbors(const Graph& graph,
                                                const Context& context) {
  const size_t n = graph.size();
  auto adjacency = Matrix<float>::Zeros(n, n);
  for (size_t i = 0; i < n; ++i) {
    for (const uint32_t j : graph.Neighbors(i)) adjacency(i, j) = 1;
  }
  Matrix<float> square(n, n);
  RETURN_IF_ERROR(
      Multiply<float>(adjacency, adjacency, square.row(0), context));
  Matrix<int16_t> counts(n, n);
  std::ranges::copy(square.values(), counts.row(0));
  return counts;
}

}  // namespace

absl::Status SmoothVariation(Matrix<double>& table, const Context& context) {
  constexpr double kFidelity = 10;
  constexpr double kStep = kFidelity / 8;
  constexpr int kRounds = 200;
  const size_t n = table.rows();
  const Matrix<double> given = table.Copy();
  // The dual field, with a border of zeros before each axis.
  auto down = Matrix<double>::Zeros(n + 1, n);
  auto across = Matrix<double>::Zeros(n, n + 1);
  for (int round = 0; round < kRounds; ++round) {
    RETURN_IF_ERROR(context.ParallelEach(n, 4 * n, [&](size_t i) {
      for (size_t j = 0; j < n; ++j) {
        const double a =
            kStep * (table(std::min(i + 1, n - 1), j) - table(i, j));
        const double b =
            kStep * (table(i, std::min(j + 1, n - 1)) - table(i, j));
        const double shrink = 1 / (1 + std::sqrt(a * a + b * b));
        down(i + 1, j) = (down(i + 1, j) + a) * shrink;
        across(i, j + 1) = (across(i, j + 1) + b) * shrink;
      }
    }));
    RETURN_IF_ERROR(context.ParallelEach(n, n, [&](size_t i) {
      for (size_t j = 0; j < n; ++j)
        table(i, j) = given(i, j) + (down(i + 1, j) - down(i, j) +
                                     across(i, j + 1) - across(i, j)) *
                                        (1 / kFidelity);
    }));
  }
  return absl::OkStatus();
}

absl::StatusOr<Matrix<double>> SmoothNeighborhoods(const Graph& graph,
                                                   const Context& context) {
  const size_t n = graph.size();
  ASSIGN_OR_RETURN(const Matrix<int16_t> common,
                   CommonNeighbors(graph, context));
  Matrix<int16_t> gaps(n, n);
  // A few rows at a time stay in the cache while the others go by.
  RETURN_IF_ERROR(context.ParallelFor(n, 16, [&](size_t begin, size_t end) {
    for (size_t j = begin; j < n; ++j) {
      for (size_t i = begin; i < std::min(end, j); ++i) {
        const auto over = [&](size_t first, size_t last) {
          return WidestGap(common.row(i), common.row(j), first, last);
        };
        gaps(i, j) = gaps(j, i) =
            std::max({over(0, i), over(i + 1, j), over(j + 1, n)});
      }
      if (j < end) gaps(j, j) = INT16_MAX;
    }
  }));
  const auto size = static_cast<double>(n);
  const auto rank =
      static_cast<ptrdiff_t>(std::sqrt(std::log(size) / size) * (size - 2));
  auto means = Matrix<double>::Zeros(n, n);
  RETURN_IF_ERROR(context.ParallelEach(n, 16 * n, [&](size_t i) {
    std::vector<int16_t> own(gaps.row(i), gaps.row(i + 1));
    std::ranges::nth_element(own, own.begin() + rank);
    double count = 0;
    for (size_t j = 0; j < n; ++j) {
      if (gaps(i, j) > own[rank]) continue;
      ++count;
      for (const uint32_t k : graph.Neighbors(j)) ++means(i, k);
    }
    for (size_t k = 0; k < n; ++k) means(i, k) /= count;
  }));
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < i; ++j)
      means(i, j) = means(j, i) = (means(i, j) + means(j, i)) / 2;
  }
  return means;
}

}  // namespace graphinfo
