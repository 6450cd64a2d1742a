#include "core/graph/edge_list.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <tuple>

#include "core/base/random.h"

namespace graphinfo {
namespace {

using Arc = std::tuple<uint32_t, uint32_t, double>;

std::pair<uint32_t, uint32_t> EndsOf(const Arc& arc) {
  return {std::get<0>(arc), std::get<1>(arc)};
}

std::vector<Arc> ByStableSort(const EdgeList& edges, bool mirror) {
  std::vector<Arc> arcs;
  for (size_t e = 0; e < edges.size(); ++e) {
    const uint32_t a = edges.ends[2 * e];
    const uint32_t b = edges.ends[2 * e + 1];
    if (edges.weight(e) == 0) continue;
    arcs.emplace_back(a, b, edges.weight(e));
    if (mirror && a != b) arcs.emplace_back(b, a, edges.weight(e));
  }
  std::ranges::stable_sort(arcs, {}, EndsOf);
  return arcs;
}

void ExpectSorted(const EdgeList& edges, bool mirror) {
  const SortedArcs rows = SortArcs(edges, mirror, {}).value();
  ASSERT_EQ(rows.starts.size(), edges.nodes + 1);
  std::vector<Arc> found;
  for (uint32_t node = 0; node < edges.nodes; ++node) {
    for (size_t k = rows.starts[node]; k < rows.starts[node + 1]; ++k)
      found.emplace_back(node, rows.targets[k],
                         edges.weights.empty() ? 1 : rows.weights[k]);
  }
  const std::vector<Arc> expected = ByStableSort(edges, mirror);
  EXPECT_TRUE(found == expected);
  EXPECT_EQ(rows.repeated,
            std::ranges::adjacent_find(expected, {}, EndsOf) != expected.end());
  EXPECT_EQ(rows.loops, std::ranges::count_if(expected, [](const Arc& arc) {
              return std::get<0>(arc) == std::get<1>(arc);
            }));
}

// The sizes give one band or many, and one to three digits.
TEST(SortArcs, AgreesWithAStableSort) {
  for (const auto& [nodes, count] : {std::pair<size_t, size_t>{0, 0},
                                     {1, 3},
                                     {7, 0},
                                     {64, 20},
                                     {300, 40'000},
                                     {4096, 30'000},
                                     {65'536, 50},
                                     {5'000'000, 20'000}}) {
    SCOPED_TRACE(nodes);
    RandomStream random(nodes, "edges");
    EdgeList edges{nodes};
    std::vector<double> weights;
    for (size_t e = 0; e < count; ++e) {
      // The last node is a hub.
      edges.ends.push_back(e % 5 == 0 ? nodes - 1 : random.Below(nodes));
      edges.ends.push_back(random.Below(nodes));
      weights.push_back(static_cast<double>(random.Below(9)));
    }
    ExpectSorted(edges, false);
    ExpectSorted(edges, true);
    edges.weights = weights;
    ExpectSorted(edges, true);
  }
}

}  // namespace
}  // namespace graphinfo
