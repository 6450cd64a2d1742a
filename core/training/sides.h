#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/graph.h"
#include "core/linalg/sparse.h"

// Graphs whose edges run between two sides, such as users and items.

namespace graphinfo {

// For a graph with so many cycles, all even, that it is two-sided by design:
// twice each node's component, plus its side. Otherwise nothing.
std::vector<uint32_t> SidesOf(const Graph& graph);

// Whether there are two sides that most edges join. They are sought with four
// edges in five, and judged on the rest.
absl::StatusOr<bool> IsTwoSided(const SparseMatrix<float>& adjacency,
                                uint64_t seed, const Context& context);

}  // namespace graphinfo
