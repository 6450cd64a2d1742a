#include "core/training/sides.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/random.h"
#include "core/training/features.h"

namespace graphinfo {

std::vector<uint32_t> SidesOf(const Graph& graph) {
  constexpr size_t kLeastCycles = 20;
  constexpr uint32_t kUnseen = ~uint32_t{0};
  std::vector<uint32_t> sides(graph.size(), kUnseen);
  uint32_t components = 0;
  for (uint32_t root = 0; root < graph.size(); ++root) {
    if (sides[root] != kUnseen) continue;
    sides[root] = 2 * components++;
    for (std::vector open = {root}; !open.empty();) {
      const uint32_t i = open.back();
      open.pop_back();
      for (const uint32_t j : graph.Neighbors(i)) {
        if (sides[j] == sides[i]) return {};
        if (std::exchange(sides[j], sides[i] ^ 1) == kUnseen) open.push_back(j);
      }
    }
  }
  if (graph.edges() + components < graph.size() + kLeastCycles) return {};
  return sides;
}

absl::StatusOr<bool> IsTwoSided(const SparseMatrix<float>& adjacency,
                                uint64_t seed, const Context& context) {
  constexpr int kSteps = 100;
  const size_t n = adjacency.rows();
  // Adding the mean degree keeps small trees from taking the eigenvector.
  const float usual =
      static_cast<float>(adjacency.starts.back()) / static_cast<float>(n);
  const auto degree = [&](size_t i) {
    return usual +
           static_cast<float>(adjacency.starts[i + 1] - adjacency.starts[i]);
  };
  RowBuilder rows;
  std::vector<std::pair<size_t, size_t>> judges;
  RETURN_IF_ERROR(context.SerialEach(n, 256, [&](size_t i) {
    rows.Add(i, 0.25F);
    for (size_t k = adjacency.starts[i]; k < adjacency.starts[i + 1]; ++k) {
      const size_t j = adjacency.indices[k];
      if (Digest(Digest(seed, std::min(i, j)), std::max(i, j)) % 5 != 0) {
        rows.Add(j, -1 / std::sqrt(degree(i) * degree(j)));
      } else if (i < j) {
        judges.emplace_back(i, j);
      }
    }
    rows.EndRow();
  }));
  // The power method, for the adjacency's most negative eigenvalue.
  const SparseMatrix<float> step = rows.Build();
  std::vector<float> sides(n);
  std::vector<float> next(n);
  RandomStream random(seed, "sides");
  for (float& side : sides) side = static_cast<float>(random.Uniform() - 0.5);
  for (int round = 0; round < kSteps; ++round) {
    RETURN_IF_ERROR(Multiply(step, sides.data(), 1, next.data(), context));
    const float length = std::sqrt(
        std::transform_reduce(next.begin(), next.end(), next.begin(), 0.0F));
    for (size_t i = 0; i < n; ++i) sides[i] = next[i] / length;
  }
  double lead = 0;  // Of the edges across, over those within.
  double squares = 0;
  for (const auto& [i, j] : judges) {
    lead -= sides[i] * sides[j];
    squares += std::pow(sides[i] * sides[j], 2);
  }
  // Beyond chance, and in a large graph more than a trace.
  return lead > std::sqrt(squares * std::max(9.0, 0.01 * static_cast<double>(
                                                             judges.size())));
}

}  // namespace graphinfo
