#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/graph/graph.h"

namespace graphinfo {

// Of an undirected graph, numbered in the order of their first nodes.
struct Components {
  explicit Components(const Graph& graph);

  size_t count() const { return sizes.size(); }

  std::vector<uint32_t> of_node;
  std::vector<uint32_t> sizes;
  // Whether it has edges, and every cycle is of even length.
  std::vector<bool> bipartite;
};

}  // namespace graphinfo
