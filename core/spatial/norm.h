#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace graphinfo {

enum class Norm { kEuclidean, kMax };

// The distance that searches compare: squared for the Euclidean norm. Every
// kernel settles its answer with this one function, which is why they all
// agree, ties included, on every CPU.
template <Norm kNorm>
inline double ReducedDistance(const double* a, const double* b,
                              size_t dimensions) {
  const auto add = [&](double sum, size_t j) {
    const double gap = a[j] - b[j];
    return kNorm == Norm::kMax ? std::max(sum, std::abs(gap)) : sum + gap * gap;
  };
  double sum = 0;
  size_t j = 0;
  if (dimensions >= 8) {
    std::array<double, 4> parts{};  // Independent chains, for speed.
    for (; j + 4 <= dimensions; j += 4) {
      for (size_t p = 0; p < 4; ++p) parts[p] = add(parts[p], j + p);
    }
    sum = kNorm == Norm::kMax ? std::max(std::max(parts[0], parts[2]),
                                         std::max(parts[1], parts[3]))
                              : (parts[0] + parts[2]) + (parts[1] + parts[3]);
  }
  for (; j < dimensions; ++j) sum = add(sum, j);
  return sum;
}

inline double ReducedDistance(Norm norm, const double* a, const double* b,
                              size_t dimensions) {
  return norm == Norm::kMax
             ? ReducedDistance<Norm::kMax>(a, b, dimensions)
             : ReducedDistance<Norm::kEuclidean>(a, b, dimensions);
}

inline double DistanceFromReduced(Norm norm, double reduced) {
  return norm == Norm::kMax ? reduced : std::sqrt(reduced);
}

}  // namespace graphinfo
