#include "core/graph/components.h"

namespace graphinfo {

Components::Components(const Graph& graph) : of_node(graph.size()) {
  std::vector<int8_t> sides(graph.size());  // 1 or -1, once reached.
  std::vector<uint32_t> queue;
  for (uint32_t first = 0; first < graph.size(); ++first) {
    if (sides[first] != 0) continue;
    sides[first] = 1;
    queue = {first};
    bool two_sided = true;
    for (size_t head = 0; head < queue.size(); ++head) {
      const uint32_t node = queue[head];
      of_node[node] = count();
      for (const uint32_t next : graph.Neighbors(node)) {
        two_sided &= sides[next] != sides[node];
        if (sides[next] != 0) continue;
        sides[next] = static_cast<int8_t>(-sides[node]);
        queue.push_back(next);
      }
    }
    bipartite.push_back(two_sided && queue.size() > 1);
    sizes.push_back(queue.size());
  }
}

}  // namespace graphinfo
