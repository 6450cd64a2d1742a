#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.h"
#include "graphinfo/v1/data.pb.h"
#include "server/methods/call.h"
#include "server/methods/node_tables.h"

namespace graphinfo {

struct GraphNeeds {
  // What a method has no use for is left out, with a warning.
  bool loops = true;
  bool weights = true;
  // These may show nodes that have no edges.
  std::vector<NodeTable> tables = {};
  // In place of its own, one for each row of the edges.
  std::span<const double> other_weights = {};
};
inline const GraphNeeds kSimple = {.loops = false, .weights = false};

absl::StatusOr<Graph> ReadGraph(const std::string& field,
                                const v1::Graph& graph, Call& call,
                                const GraphNeeds& needs = {});

absl::StatusOr<std::vector<Graph>> ReadGraphs(
    const std::string& field, const pb::RepeatedPtrField<v1::Graph>& graphs,
    Call& call, const GraphNeeds& needs = {});

// Roughly the peak bytes of reading it and making one operator.
double GraphBytes(const v1::Graph& graph, Call& call);
// No fewer than it has.
double MostNodes(const v1::Graph& graph, Call& call);

}  // namespace graphinfo
