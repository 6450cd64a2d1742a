#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/gcn/probe.h"
#include "core/graph/graph.h"
#include "graphinfo/v1/data.pb.h"
#include "server/methods/call.h"

// Arrays with a row for each node of a graph, or each graph of a list. Rows
// with row_names are matched by id, and others by position.

namespace graphinfo {

struct NodeTable {
  bool given() const { return &array != &v1::Array::default_instance(); }

  const char* field;
  const v1::Array& array;
};

// What the rows of a table stand for.
struct RowOwners {
  // NOLINTNEXTLINE(google-explicit-constructor): a view of the graph's nodes.
  RowOwners(const Graph& graph);
  explicit RowOwners(const pb::RepeatedPtrField<v1::Graph>& graphs);
  RowOwners(size_t size, std::function<std::string(size_t)> id)
      : size(size), id(std::move(id)) {}

  std::string whole;
  std::string kind;  // "node" or "graph"
  size_t size;
  std::function<std::string(size_t)> id;
  std::span<const int32_t> numbers;  // The same, if known to be integers.
};

// For a graph without a node list: the nodes of its edges and
// the isolated nodes that the tables show, in ascending order. Empty if they
// show none.
absl::StatusOr<std::vector<std::string>> NodesOfTables(
    const EdgeList& edges, std::span<const NodeTable> tables, Call& call);

// The row of each owner, in a table of so many; empty if they are in order.
// With `partial`, an owner may have none.
absl::StatusOr<std::vector<uint32_t>> RowsOf(const RowOwners& owners,
                                             const NodeTable& table,
                                             size_t rows, bool partial,
                                             Call& call);

// In the order of the nodes. The views last as long as the call.
absl::StatusOr<Points> ReadNodePoints(const RowOwners& owners,
                                      const NodeTable& table, Call& call);
// The same without conversion; or null unless it is in single precision,
// finite, and in that order already.
const float* NodeFloats(const RowOwners& owners, const NodeTable& table,
                        Call& call);

// With the name "" for those that have none.
absl::StatusOr<Labels> ReadByNode(const RowOwners& owners,
                                  const NodeTable& table, Call& call);
absl::StatusOr<std::vector<Role>> ReadRoles(const RowOwners& owners,
                                            const NodeTable& table, Call& call);
absl::StatusOr<NodeLabels> ReadNodeLabels(const RowOwners& owners,
                                          const NodeTable& labels,
                                          const NodeTable& split, Call& call);

// Of all the nodes, or of some. As integers, if all of them are. Text past the
// size of a reply has no columns.
absl::StatusOr<v1::Array> WriteNodeIds(const RowOwners& owners, Call& call,
                                       std::span<const uint32_t> some = {},
                                       size_t columns = 0);

}  // namespace graphinfo
