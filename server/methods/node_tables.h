#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/gcn/probe.h"
#include "core/graph/graph.h"
#include "graphinfo/v1/data.pb.h"
#include "server/methods/call.h"

// Arrays with a row for each node of a graph. Rows with row_names are matched
// to the nodes by id, and others by position.

namespace graphinfo {

struct NodeTable {
  bool given() const { return &array != &v1::Array::default_instance(); }

  const char* field;
  const v1::Array& array;
};

// For a graph without a node list, whose edges have the nodes `ids`: those and
// the isolated nodes that the tables show, in ascending order. Empty if they
// show none.
absl::StatusOr<std::vector<std::string>> NodesOfTables(
    std::span<const std::string> ids, std::span<const NodeTable> tables,
    Call& call);

// In the order of the nodes. The views last as long as the call.
absl::StatusOr<Points> ReadNodePoints(const Graph& graph,
                                      const NodeTable& table, Call& call);
// The same without conversion; or null unless it is in single precision,
// finite, and in that order already.
const float* NodeFloats(const Graph& graph, const NodeTable& table, Call& call);

absl::StatusOr<NodeLabels> ReadNodeLabels(const Graph& graph,
                                          const NodeTable& labels,
                                          const NodeTable& split, Call& call);

// Of all the nodes, or of some. As integers, if all of them are.
absl::StatusOr<v1::Array> WriteNodeIds(const Graph& graph, Call& call,
                                       std::span<const uint32_t> some = {});

}  // namespace graphinfo
