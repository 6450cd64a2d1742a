#include "core/comparison/node_union.h"

#include <string>

#include "absl/container/flat_hash_map.h"

namespace graphinfo {

NodeUnion::NodeUnion(const Graph& graph, const Graph& other)
    : of_other(other.size()) {
  absl::flat_hash_map<std::string, uint32_t> places(graph.size());
  for (size_t i = 0; i < graph.size(); ++i) places.emplace(graph.id(i), i);
  for (size_t j = 0; j < other.size(); ++j)
    of_other[j] = places.try_emplace(other.id(j), places.size()).first->second;
  size = places.size();
  shared = graph.size() + other.size() - size;
}

absl::StatusOr<NodeUnion> NodeUnion::Of(const Graph& graph, const Graph& other,
                                        Context& context) {
  NodeUnion nodes(graph, other);
  if (nodes.shared == 0 && graph.size() * other.size() > 0)
    return Invalid(other.name(), ": shares no node id with ", graph.name(),
                   "; choose a measure that needs none, such as cut_distance, "
                   "netlsd or the aligned similarity");
  if (nodes.size > nodes.shared)
    context.Warn(
        "different_nodes",
        absl::StrCat(nodes.size - nodes.shared, " nodes are in only one of ",
                     graph.name(), " and ", other.name()));
  return nodes;
}

}  // namespace graphinfo
