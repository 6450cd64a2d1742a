#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/random.h"
#include "core/graph/bit_graph.h"
#include "core/linalg/products.h"
#include "core/linalg/sparse.h"
#include "core/linalg/vectors.h"
#include "tests/core/spatial/vector_targets.h"

namespace graphinfo {
namespace {

// Small whole numbers, whose sums are exact in any order.
template <typename T>
std::vector<T> Draw(size_t count, RandomStream& random) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random.Below(9)) - 4;
  return values;
}

template <typename T>
void ExpectPlainProduct(size_t n, size_t width) {
  RandomStream random(width, "sparse");
  SparseMatrix<T> a{{0}, Buffer<uint32_t>(7 * n), Buffer<T>(7 * n)};
  const std::vector<T> x = Draw<T>(n * width, random);
  std::vector<T> y = Draw<T>(n * width, random);
  std::vector<T> expected(n * width);
  for (size_t i = 0; i < n; ++i) {
    for (size_t c = i * width; c < (i + 1) * width; ++c)
      expected[c] = 3 * x[c] - y[c];
    a.starts.push_back(a.starts[i] + random.Below(8));
    for (size_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      a.indices[k] = random.Below(n);
      a.values[k] = static_cast<T>(random.Below(5));
      for (size_t c = 0; c < width; ++c)
        expected[i * width + c] +=
            2 * a.values[k] * x[a.indices[k] * width + c];
    }
  }
  ASSERT_TRUE(
      Multiply(a, x.data(), width, y.data(), {}, {2, -1, 3, x.data()}).ok());
  EXPECT_TRUE(y == expected) << width;
}

TEST(SparseProduct, MatchesThePlainLoopAtEveryWidth) {
  ForEachVectorTarget([] {
    for (size_t width = 1; width < 150; ++width) {
      ExpectPlainProduct<float>(20, width);
      ExpectPlainProduct<double>(20, width);
    }
    ExpectPlainProduct<float>(20'000, 67);
  });
}

TEST(DenseProduct, IsRightFromManyThreadsAtOnce) {
  constexpr size_t kSide = 40;
  RandomStream random(0, "dense");
  const std::vector<double> a = Draw<double>(2 * kSide * kSide, random);
  std::vector<double> expected(2 * kSide * kSide);
  for (size_t cell = 0; cell < expected.size(); ++cell) {
    const size_t base = cell / (kSide * kSide) * kSide * kSide;
    for (size_t k = 0; k < kSide; ++k)
      expected[cell] +=
          a[cell / kSide * kSide + k] * a[base + cell % kSide * kSide + k];
  }
  const absl::Status status = Context().ParallelTry(50'000, [&](size_t task) {
    const size_t base = task % 2 * kSide * kSide;
    const Factor<double> own(&a[base], kSide, kSide);
    std::vector<double> product(kSide * kSide);
    Multiply(own, own.Transposed(), product.data());
    return std::equal(product.begin(), product.end(), &expected[base])
               ? absl::OkStatus()
               : absl::InternalError("a wrong product");
  });
  EXPECT_TRUE(status.ok()) << status;
}

TEST(DenseProduct, MatchesThePlainLoopForNarrowShapes) {
  constexpr size_t kRows = 70;
  for (const auto& [inner, width] :
       {std::pair<size_t, size_t>(5, 8), {1500, 8}, {9, 3}, {1500, 6}}) {
    RandomStream random(inner, "narrow");
    const std::vector<double> left = Draw<double>(kRows * inner, random);
    const std::vector<double> right = Draw<double>(inner * width, random);
    const auto factor = [](const double* x, size_t rows, size_t columns,
                           bool turned) {
      return turned ? Factor(x, columns, rows).Transposed()
                    : Factor(x, rows, columns);
    };
    for (const int turns : {0, 1, 2, 3}) {
      const bool first = turns % 2 == 1;
      const bool second = turns > 1;
      std::vector<double> expected(kRows * width, 3);
      for (size_t cell = 0; cell < expected.size(); ++cell) {
        const size_t i = cell / width;
        const size_t j = cell % width;
        for (size_t k = 0; k < inner; ++k)
          expected[cell] += left[first ? k * kRows + i : i * inner + k] *
                            right[second ? j * inner + k : k * width + j];
      }
      std::vector<double> product(expected.size(), 1);
      Multiply(factor(left.data(), kRows, inner, first),
               factor(right.data(), inner, width, second), product.data(), 3.0);
      EXPECT_EQ(product, expected) << inner << " " << turns;
    }
  }
}

TEST(BitGraph, MultipliesByTheMirroredUpperTriangle) {
  for (const size_t n : {1, 63, 64, 65, 200}) {
    RandomStream random(n, "bits");
    const std::vector<double> x = Draw<double>(n, random);
    std::vector<double> expected(n);
    BitGraph graph(n);
    for (size_t i = 0; i < n; ++i) {
      for (size_t j = i / 64 * 64; j < n; ++j) {
        if (random.Below(2) == 0) continue;
        graph.word(i, j / 64) |= uint64_t{1} << (j % 64);
        expected[i] += j > i ? x[j] : 0;
        expected[j] += j > i ? x[i] : 0;
      }
    }
    graph.Mirror();
    std::vector<double> y(n);
    graph.Multiply(x.data(), y.data());
    EXPECT_EQ(y, expected);
  }
}

TEST(Vectors, AgreeWithTheStandardLibrary) {
  ForEachVectorTarget([] {
    for (size_t count = 0; count < 80; ++count) {
      RandomStream random(count, "vectors");
      const std::vector<double> x = Draw<double>(count, random);
      std::vector<double> powers = x;
      std::vector<double> tangents = x;
      Exp(powers);
      Tanh(tangents);
      for (size_t i = 0; i < count; ++i) {
        EXPECT_DOUBLE_EQ(powers[i], std::exp(x[i]));
        EXPECT_DOUBLE_EQ(tangents[i], std::tanh(x[i]));
      }
    }
  });
}

}  // namespace
}  // namespace graphinfo
