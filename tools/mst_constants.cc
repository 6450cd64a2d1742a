// Writes core/information/mst_constant_table.inc to standard output; run it
// with `./dev tables`.
//
// Points are uniform on the d-sphere, which has no boundary at any d. The tree
// of chords is the tree of arcs, and an edge's ball is a spherical cap.

#include <array>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <cstdio>
#include <numbers>

#include "core/base/random.h"
#include "core/base/special.h"
#include "core/spatial/spanning_tree.h"

namespace graphinfo {
namespace {

constexpr size_t kPoints = 100'000;
constexpr size_t kRepeats = 16;

Matrix<double> OnSphere(size_t d, size_t repeat) {
  RandomStream random(d, "sphere", repeat);
  Matrix<double> x(kPoints, d + 1);
  for (size_t i = 0; i < kPoints; ++i) {
    double square = 0;
    for (size_t j = 0; j <= d; ++j) {
      x(i, j) = random.Normal();
      square += x(i, j) * x(i, j);
    }
    for (size_t j = 0; j <= d; ++j) x(i, j) /= std::sqrt(square);
  }
  return x;
}

void PrintRow(size_t d) {
  const double half = static_cast<double>(d) / 2;
  std::array<double, 5> means{};  // Of log t, then of t^(i/4).
  for (size_t repeat = 0; repeat < kRepeats; ++repeat) {
    const SpanningTrees tree =
        MinimumSpanningTrees(OnSphere(d, repeat), {}, {}).value();
    for (const double chord : tree.lengths) {
      const double t =
          kPoints * boost::math::ibeta(half, half, chord * chord / 4);
      for (int i = 0; i < 5; ++i) {
        means[i] += (i == 0 ? std::log(t) : std::pow(t, i / 4.0)) /
                    (kRepeats * (kPoints - 1));
      }
    }
  }
  std::printf("{%zu, {", d);
  for (int i = 0; i < 5; ++i) {
    const double s = i / 4.0;
    std::printf(
        "%.4f%s",
        (i == 0 ? means[i] : std::log(means[i]) / s) - LogGammaSlope(1, s),
        i < 4 ? ", " : "}},\n");
  }
}

}  // namespace
}  // namespace graphinfo

int main() {
  std::puts("// Written by tools/mst_constants.cc.");
  // On a line the edges are the gaps, so t is exactly twice an exponential.
  std::printf("{1, {%1$.9f, %1$.9f, %1$.9f, %1$.9f, %1$.9f}},\n",
              std::numbers::ln2);
  for (const size_t d : {2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24})
    graphinfo::PrintRow(d);
}
