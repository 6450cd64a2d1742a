#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/graph/graph.h"

namespace graphinfo {

// The nodes of two graphs, matched by id: those of the first keep their
// numbers, and those that only the other has come after.
struct NodeUnion {
  NodeUnion(const Graph& graph, const Graph& other);
  // Refuses graphs with no id in common, and warns if their nodes differ.
  static absl::StatusOr<NodeUnion> Of(const Graph& graph, const Graph& other,
                                      Context& context);

  size_t size = 0;
  size_t shared = 0;
  std::vector<uint32_t> of_other;
};

}  // namespace graphinfo
