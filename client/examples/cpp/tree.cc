// The core alone: the spanning tree of three points.

#include <iostream>
#include <vector>

#include "core/spatial/spanning_tree.h"

int main() {
  const std::vector<double> values = {0, 0, 3, 4, 3, 5};
  const graphinfo::Points x(values.data(), /*size=*/3, /*dimensions=*/2);
  const auto tree = graphinfo::MinimumSpanningTrees(x, {}, {});
  if (!tree.ok()) {
    std::cerr << tree.status() << '\n';
    return 1;
  }
  std::cout << tree->total_length << '\n';
}
