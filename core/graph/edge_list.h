#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/status.h"

namespace graphinfo {

// What the user calls each node. With neither list, 0, 1, 2 and so on.
struct NodeIds {
  std::string operator[](size_t node) const {
    if (!texts.empty()) return texts[node];
    return numbers.empty() ? std::to_string(node)
                           : std::to_string(numbers[node]);
  }

  std::vector<std::string> texts = {};
  std::vector<int32_t> numbers = {};
};

struct EdgeList {
  size_t size() const { return ends.size() / 2; }
  double weight(size_t edge) const {
    return weights.empty() ? 1 : weights[edge];
  }

  size_t nodes = 0;
  std::vector<uint32_t> ends = {};       // Two nodes for each edge.
  std::span<const double> weights = {};  // Empty for all 1.
  NodeIds ids = {};
};

// Compressed sparse rows, each in ascending order of target. Arcs that repeat
// one another are in the order of the list.
struct SortedArcs {
  std::vector<size_t> starts;
  Buffer<uint32_t> targets = {};
  Buffer<double> weights = {};  // Empty if the list's are.
  size_t loops = 0;
  bool repeated = false;
};

// Leaves out edges of weight 0. With `mirror`, each edge but a loop also gives
// an arc backwards.
absl::StatusOr<SortedArcs> SortArcs(const EdgeList& edges, bool mirror,
                                    const Context& context);

}  // namespace graphinfo
