#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "core/graph/graph.h"
#include "graphinfo/v1/data.pb.h"
#include "server/methods/call.h"
#include "server/methods/node_tables.h"

namespace graphinfo {

// The tables may show nodes that have no edges.
absl::StatusOr<Graph> ReadGraph(const std::string& field,
                                const v1::Graph& graph, Call& call,
                                std::initializer_list<NodeTable> tables = {});

absl::StatusOr<std::vector<Graph>> ReadGraphs(
    const std::string& field, const pb::RepeatedPtrField<v1::Graph>& graphs,
    Call& call);

// Roughly the peak bytes of reading it and making one operator.
double GraphBytes(const v1::Graph& graph, Call& call);
// No fewer than it has.
double MostNodes(const v1::Graph& graph, Call& call);

}  // namespace graphinfo
