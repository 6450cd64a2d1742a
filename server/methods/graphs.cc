#include "server/methods/graphs.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "core/base/checks.h"
#include "core/models/edge_sampler.h"
#include "server/methods/graph_models.h"

namespace graphinfo {
namespace {

// Numbers the nodes as the list does.
absl::Status FollowNodeList(const std::string& field,
                            std::vector<std::string> ids, EdgeList& edges,
                            const Context& context) {
  if (ids == edges.ids.texts && ids.size() == edges.nodes)
    return absl::OkStatus();
  absl::flat_hash_map<std::string_view, uint32_t> positions(ids.size());
  for (const std::string& id : ids) {
    if (!positions.emplace(id, positions.size()).second)
      return Invalid(field, ".nodes: lists \"", id, "\" twice");
  }
  std::vector<uint32_t> moved;
  for (size_t node = 0; node < edges.nodes; ++node) {
    const std::string id = edges.ids[node];
    const auto found = positions.find(id);
    if (found == positions.end())
      return Invalid(field, ".edges: has the node \"", id,
                     "\", which the node list lacks");
    moved.push_back(found->second);
  }
  edges.nodes = ids.size();
  edges.ids = {std::move(ids)};
  return context.ParallelEach(edges.ends.size(), 1, [&](size_t i) {
    edges.ends[i] = moved[edges.ends[i]];
  });
}

absl::StatusOr<Graph> DrawGraph(const std::string& field,
                                const v1::Graph& graph, Call& call) {
  if (graph.has_edges() || graph.has_weights() || graph.has_nodes() ||
      graph.directed())
    return Invalid(field,
                   ": a sample is undirected, and has its own edges "
                   "and nodes");
  ASSIGN_OR_RETURN(
      const GraphModel model,
      ReadModel(field + ".sample.model", graph.sample().model(), call));
  RETURN_IF_ERROR(CheckBetween((field + ".sample.n").c_str(),
                               graph.sample().n(), 1, kMaxRows));
  ASSIGN_OR_RETURN(SampledGraph sample,
                   SampleGraph(model, graph.sample().n(), call.seed(),
                               "sample " + field, call.context()));
  return Graph::Make(field, std::move(sample.edges), {}, call.context());
}

// Negative weights stay, for the method to refuse. `weights` holds those that
// the list then has.
void Simplify(const std::string& field, const GraphNeeds& needs,
              EdgeList& edges, std::vector<double>& weights, Context& context) {
  if (needs.loops && needs.weights) return;
  size_t loops = 0;
  size_t kept = 0;
  bool weighted = false;
  for (size_t e = 0; e < edges.size(); ++e) {
    if (!needs.loops && edges.ends[2 * e] == edges.ends[2 * e + 1]) {
      ++loops;
      continue;
    }
    if (loops > 0) std::copy_n(&edges.ends[2 * e], 2, &edges.ends[2 * kept]);
    ++kept;
    if (edges.weights.empty()) continue;
    const double weight = edges.weights[e];
    weights.push_back(needs.weights || weight <= 0 ? weight : 1);
    weighted = weighted || weights.back() != weight;
  }
  edges.ends.resize(2 * kept);
  edges.weights = weights;
  if (loops > 0)
    context.Warn("loops",
                 absl::StrCat(field, ": loops (", loops, ") were left out"));
  if (weighted)
    context.Warn(
        "weights_ignored",
        absl::StrCat(field, ": has weights, but each edge counts as 1 here"));
}

double EndsOf(const v1::Graph& graph, Call& call) {
  return call.SizeOf(graph.edges()).cells() + graph.edges().strings_size();
}

}  // namespace

absl::StatusOr<Graph> ReadGraph(const std::string& field,
                                const v1::Graph& graph, Call& call,
                                const GraphNeeds& needs) {
  if (&graph == &v1::Graph::default_instance())
    return Invalid(field, ": is missing");
  if (graph.has_sample()) return DrawGraph(field, graph, call);
  std::vector<int32_t> numbers;
  ASSIGN_OR_RETURN(Labels ends,
                   call.ReadLabels((field + ".edges").c_str(), graph.edges(),
                                   {.columns = 2, .numbers = &numbers}));
  EdgeList edges{ends.classes,
                 std::move(ends.of_row),
                 {},
                 {std::move(ends.names), std::move(numbers)}};
  std::vector<std::string> ids;
  if (graph.has_nodes()) {
    ASSIGN_OR_RETURN(
        const Labels nodes,
        call.ReadLabels((field + ".nodes").c_str(), graph.nodes()));
    for (const uint32_t code : nodes.of_row) ids.push_back(nodes.names[code]);
  } else {
    ASSIGN_OR_RETURN(ids, NodesOfTables(edges, needs.tables, call));
  }
  if (graph.has_nodes() || !ids.empty())
    RETURN_IF_ERROR(
        FollowNodeList(field, std::move(ids), edges, call.context()));
  if (!needs.other_weights.empty()) {
    if (2 * needs.other_weights.size() != edges.ends.size())
      return Invalid(field, ": has ", edges.size(), " edges");
    edges.weights = needs.other_weights;
  } else if (graph.has_weights()) {
    const std::string name = field + ".weights";
    ASSIGN_OR_RETURN(const Points weights,
                     call.ReadPoints(name.c_str(), graph.weights()));
    if (weights.dimensions() != 1 || 2 * weights.size() != edges.ends.size())
      return Invalid(name, ": must be one column, with a row for each of the ",
                     edges.size(), " edges");
    RETURN_IF_ERROR(CheckPoints(weights, 0, call.context()).status());
    edges.weights = {weights.row(0), weights.size()};
  }
  std::vector<double> weights;
  Simplify(field, needs, edges, weights, call.context());
  return Graph::Make(
      field, std::move(edges),
      {IfGiven(graph.has_directed(), graph.directed()), graph.matrix(),
       graph.sum_repeats() && needs.weights && needs.other_weights.empty()},
      call.context());
}

absl::StatusOr<std::vector<Graph>> ReadGraphs(
    const std::string& field, const pb::RepeatedPtrField<v1::Graph>& graphs,
    Call& call, const GraphNeeds& needs) {
  std::vector<Graph> all(graphs.size());
  std::vector<std::vector<Warning>> of_each(all.size());
  RETURN_IF_ERROR(call.context().ParallelTry(all.size(), [&](size_t g) {
    const v1::Graph& graph = graphs[static_cast<int>(g)];
    Context context(&call.context());
    Call own = call.Scratch(context);
    const std::string name = graph.name().empty()
                                 ? absl::StrCat(field, ".", g)
                                 : absl::StrCat(field, "[", graph.name(), "]");
    ASSIGN_OR_RETURN(all[g], ReadGraph(name, graph, own, needs));
    of_each[g] = context.warnings();
    return absl::OkStatus();
  }));
  std::map<std::string, std::pair<std::string, int>> warnings;
  for (const std::vector<Warning>& some : of_each) {
    for (const auto& [code, message] : some)
      ++warnings.try_emplace(code, message, -1).first->second.second;
  }
  // One warning of each kind, however many graphs have it.
  for (const auto& [code, first] : warnings) {
    const auto& [message, others] = first;
    call.context().Warn(
        code, others == 0 ? message
                          : absl::StrCat(message, "; likewise in ", others,
                                         " more of the graphs"));
  }
  return all;
}

double GraphBytes(const v1::Graph& graph, Call& call) {
  const ModelSize drawn =
      SizeOf(graph.sample().model(), graph.sample().n(), call);
  return drawn.bytes() + 32 * drawn.edges + 64 * EndsOf(graph, call) +
         160 * (drawn.nodes + call.SizeOf(graph.nodes()).rows);
}

double MostNodes(const v1::Graph& graph, Call& call) {
  if (graph.has_sample()) return std::max(graph.sample().n(), 0);
  if (graph.has_nodes())
    return call.SizeOf(graph.nodes()).rows + graph.nodes().strings_size();
  if (const int named = graph.edges().levels_size(); named > 0) return named;
  const double ends = EndsOf(graph, call);
  const absl::StatusOr<ArrayView> view = call.View(graph.edges());
  if (!view.ok()) return ends;
  // Whole ids are no more than their range. A sample of them shows that.
  std::vector<double> some(std::min<size_t>(view->size(), 1024));
  double largest = 0;
  const size_t parts = std::min<size_t>((view->size() + 1023) / 1024, 16);
  for (size_t part = 0; part < parts; ++part) {
    view->CopyTo(some, (view->size() - some.size()) * part /
                           std::max<size_t>(parts - 1, 1));
    for (const double id : some)
      largest = std::max(largest, id == std::trunc(id) ? std::abs(id) : ends);
  }
  return std::min(ends, 1.1 * largest + 1);
}

}  // namespace graphinfo
