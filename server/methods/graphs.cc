#include "server/methods/graphs.h"

#include "absl/container/flat_hash_map.h"
#include "core/base/checks.h"

namespace graphinfo {
namespace {

// Numbers the nodes as the list does.
absl::Status FollowNodeList(const std::string& field, Labels nodes,
                            EdgeList& edges, const Context& context) {
  std::vector<std::string> ids;
  for (const uint32_t code : nodes.of_row) ids.push_back(nodes.names[code]);
  absl::flat_hash_map<std::string_view, uint32_t> positions;
  for (const std::string& id : ids) {
    if (!positions.emplace(id, positions.size()).second)
      return Invalid(field, ".nodes: lists \"", id, "\" twice");
  }
  std::vector<uint32_t> moved;
  for (const std::string& id : edges.ids) {
    const auto found = positions.find(id);
    if (found == positions.end())
      return Invalid(field, ".edges: has the node \"", id,
                     "\", which the node list lacks");
    moved.push_back(found->second);
  }
  edges.ids = std::move(ids);
  return context.ParallelEach(edges.ends.size(), 1, [&](size_t i) {
    edges.ends[i] = moved[edges.ends[i]];
  });
}

}  // namespace

absl::StatusOr<Graph> ReadGraph(const std::string& field,
                                const v1::Graph& graph, Call& call) {
  if (&graph == &v1::Graph::default_instance())
    return Invalid(field, ": is missing");
  ASSIGN_OR_RETURN(Labels ends, call.ReadLabels((field + ".edges").c_str(),
                                                graph.edges(), 2));
  EdgeList edges{std::move(ends.names), std::move(ends.of_row), {}};
  if (graph.has_nodes()) {
    ASSIGN_OR_RETURN(Labels nodes, call.ReadLabels((field + ".nodes").c_str(),
                                                   graph.nodes()));
    RETURN_IF_ERROR(
        FollowNodeList(field, std::move(nodes), edges, call.context()));
  }
  if (graph.has_weights()) {
    const std::string name = field + ".weights";
    ASSIGN_OR_RETURN(const Points weights,
                     call.ReadPoints(name.c_str(), graph.weights()));
    if (weights.dimensions() != 1 || 2 * weights.size() != edges.ends.size())
      return Invalid(name, ": must be one column, with a row for each of the ",
                     edges.ends.size() / 2, " edges");
    RETURN_IF_ERROR(CheckPoints(weights, 0, call.context()).status());
    edges.weights = {weights.row(0), weights.size()};
  }
  return Graph::Make(field, std::move(edges),
                     {IfGiven(graph.has_directed(), graph.directed()),
                      graph.matrix(), graph.sum_repeats()},
                     call.context());
}

double GraphBytes(const v1::Graph& graph, Call& call) {
  const double ends =
      call.SizeOf(graph.edges()).cells() + graph.edges().strings_size();
  return 64 * ends + 160 * call.SizeOf(graph.nodes()).rows;
}

}  // namespace graphinfo
