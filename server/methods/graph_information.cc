#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "core/comparison/dependence.h"
#include "core/comparison/embedding.h"
#include "core/comparison/node_union.h"
#include "core/comparison/recovery.h"
#include "core/comparison/similarity.h"
#include "core/comparison/von_neumann.h"
#include "core/comparison/walk_entropy.h"
#include "core/graph/spectrum.h"
#include "graphinfo/v1/comparison.pb.h"
#include "server/methods/graphs.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

using InformationResponse = v1::GraphMutualInformationResponse;

// The graph, its copies, and the blocks or the dense matrix of an eigensolver.
double EmbeddingBytes(const v1::Graph& graph, int dimensions, Call& call) {
  const double nodes = MostNodes(graph, call);
  const double width =
      1.25 * std::clamp<double>(dimensions, 13, nodes + 13) + 8;
  const double dense = std::min({nodes, 12 * width, 1.0 * kMostDenseNodes});
  return 2 * GraphBytes(graph, call) + 48 * nodes * width + 32 * dense * dense;
}

bool UsesDensityMatrix(v1::GraphEntropyKind kind) {
  return kind >= v1::GRAPH_ENTROPY_KIND_VON_NEUMANN &&
         kind <= v1::GRAPH_ENTROPY_KIND_QUADRATIC_UNNORMALIZED;
}

absl::StatusOr<double> EntropyOf(const Graph& graph,
                                 const v1::GraphEntropyRequest& request,
                                 Call& call,
                                 v1::GraphEntropyResponse& response) {
  Operator laplacian = Operator::kLaplacian;
  switch (request.kind()) {
    case v1::GRAPH_ENTROPY_KIND_WALK_RATE:
      return WalkEntropyRate(graph, call.context());
    case v1::GRAPH_ENTROPY_KIND_QUADRATIC:
      laplacian = Operator::kNormalizedLaplacian;
      [[fallthrough]];
    case v1::GRAPH_ENTROPY_KIND_QUADRATIC_UNNORMALIZED:
      return QuadraticEntropy(graph, laplacian, call.context());
    case v1::GRAPH_ENTROPY_KIND_VON_NEUMANN_NORMALIZED:
      laplacian = Operator::kNormalizedLaplacian;
      [[fallthrough]];
    case v1::GRAPH_ENTROPY_KIND_VON_NEUMANN: {
      ASSIGN_OR_RETURN(
          const VonNeumann found,
          VonNeumannEntropy(
              graph, laplacian,
              {IfGiven(request.has_exact(), request.exact()), request.seed()},
              call.context()));
      call.Record("exact", found.exact);
      if (!found.exact) {
        response.mutable_interval()->set_lower(found.value - found.margin);
        response.mutable_interval()->set_upper(found.value + found.margin);
      }
      return found.value;
    }
    case v1::GRAPH_ENTROPY_KIND_EMBEDDING: {
      GraphInformationOptions options{
          .dimensions = IfGiven(request.has_dimensions(), request.dimensions()),
          .seed = request.seed()};
      call.Read("alpha", request.has_alpha(), request.alpha(), options.alpha);
      return EmbeddingEntropy(graph, options, call.context());
    }
    default:
      return RandomWalkEntropy(graph, call.context());
  }
}

absl::StatusOr<v1::GraphEntropyResponse> RunGraphEntropy(
    const v1::GraphEntropyRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Graph graph,
                   ReadGraph("graph", request.graph(), call,
                             {.loops = !UsesDensityMatrix(request.kind())}));
  call.Record("kind",
              ShortName(*v1::GraphEntropyKind_descriptor()->FindValueByNumber(
                  std::max<int>(request.kind(), 1))));
  v1::GraphEntropyResponse response;
  ASSIGN_OR_RETURN(const double entropy,
                   EntropyOf(graph, request, call, response));
  response.set_value(entropy);
  response.set_num_nodes(graph.size());
  response.set_num_edges(graph.edges());
  response.set_directed(graph.directed());
  return response;
}

double GraphEntropyMemory(const v1::GraphEntropyRequest& request, Call& call) {
  if (request.kind() == v1::GRAPH_ENTROPY_KIND_EMBEDDING)
    return EmbeddingBytes(request.graph(), request.dimensions(), call);
  const double nodes = MostNodes(request.graph(), call);
  const double dense = std::min<double>(
      nodes,
      request.exact() ? kMostDenseNodes : VonNeumannOptions::kMostExactUnasked);
  return GraphBytes(request.graph(), call) +
         (UsesDensityMatrix(request.kind()) ? 128 * nodes + 8 * dense * dense
                                            : 0);
}

absl::StatusOr<v1::EmbedGraphResponse> Invert(
    const v1::EmbedGraphRequest& request, Call& call) {
  if (request.has_graph() || request.kind() > v1::EMBEDDING_KIND_COMMUTE_TIME)
    return Invalid(
        "coordinates: the inverse takes no graph, and no kind but "
        "commute_time");
  ASSIGN_OR_RETURN(const Points x,
                   call.ReadPoints("coordinates", request.coordinates()));
  ASSIGN_OR_RETURN(
      const RecoveredGraph found,
      RecoverGraph(x, IfGiven(request.has_num_edges(), request.num_edges()),
                   call.context()));
  v1::EmbedGraphResponse response;
  v1::Graph& graph = *response.mutable_graph();
  ASSIGN_OR_RETURN(*graph.mutable_edges(), call.Write<int32_t>(found.ends, 2));
  if (!found.weights.empty()) {
    ASSIGN_OR_RETURN(*graph.mutable_weights(),
                     call.Write<double>(found.weights));
  }
  std::vector<int32_t> rows(x.size());
  std::iota(rows.begin(), rows.end(), 0);
  ASSIGN_OR_RETURN(*graph.mutable_nodes(), call.Write<int32_t>(rows));
  return response;
}

absl::StatusOr<v1::EmbedGraphResponse> RunEmbedGraph(
    const v1::EmbedGraphRequest& request, Call& call) {
  EmbedOptions options{
      .dimensions = IfGiven(request.has_dimensions(), request.dimensions()),
      .seed = request.seed()};
  call.ReadInOrder("kind", request.kind(), options.kind);
  if (request.has_coordinates()) return Invert(request, call);
  call.Read("time", request.has_time(), request.time(), options.time);
  ASSIGN_OR_RETURN(const Graph graph,
                   ReadGraph("graph", request.graph(), call));
  ASSIGN_OR_RETURN(const GraphEmbedding found,
                   EmbedGraph(graph, options, call.context()));
  WarnOfEmbedding(graph, found.arbitrary(), call.context());
  call.Record("dimensions", static_cast<int>(found.coordinates.columns()));
  v1::EmbedGraphResponse response;
  if (found.gap) response.set_eigenvalue_gap(*found.gap);
  ASSIGN_OR_RETURN(*response.mutable_eigenvalues(),
                   call.Write<double>(found.eigenvalues));
  ASSIGN_OR_RETURN(*response.mutable_coordinates(),
                   call.Write(found.coordinates));
  ASSIGN_OR_RETURN(*response.mutable_nodes(), WriteNodeIds(graph, call));
  return response;
}

double EmbedGraphMemory(const v1::EmbedGraphRequest& request, Call& call) {
  const Call::Size x = call.SizeOf(request.coordinates());
  const double dense = std::min<double>(x.rows, RecoveredGraph::kMostNodes);
  const double paths = request.kind() == v1::EMBEDDING_KIND_ISOMAP
                           ? 3.2e7 + 2000 * MostNodes(request.graph(), call)
                           : 0;
  return EmbeddingBytes(request.graph(), request.dimensions(), call) + paths +
         32 * x.cells() + 400 * x.rows +
         (request.has_num_edges()
              ? 300 * std::min(1.0 * request.num_edges(), x.rows * x.rows)
              : 32 * dense * dense);
}

// Numbers that two files share may only count their nodes.
bool ChooseIds(const Graph& graph, const Graph& other, Context& context) {
  const NodeUnion nodes(graph, other);
  bool numbers = true;
  for (size_t j = 0; numbers && j < other.size(); ++j) {
    int64_t number = 0;
    numbers = nodes.of_other[j] >= graph.size() ||
              absl::SimpleAtoi(other.id(j), &number);
  }
  const bool ids = nodes.shared == nodes.size || !numbers;
  if (numbers && nodes.shared > 0)
    context.Warn(
        "correspondence",
        ids ? "correspondence: nodes with the same number were taken as "
              "the same; if the numbers mean nothing, choose align"
            : "correspondence: the graphs have different nodes, so they "
              "were aligned; if their numbers are ids, choose ids");
  return ids;
}

// `points` have a row for each node, or else for each pair.
absl::Status WritePairs(std::span<const Graph> graphs,
                        const Matrix<int32_t>& pairs,
                        std::span<const Matrix<double>> points, bool by_node,
                        Call& call, InformationResponse& response) {
  for (const size_t side : {0, 1}) {
    std::vector<uint32_t> nodes(pairs.rows());
    for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = pairs(i, side);
    ASSIGN_OR_RETURN(*(side == 0 ? response.mutable_nodes()
                                 : response.mutable_other_nodes()),
                     WriteNodeIds(graphs[side], call, nodes));
    if (points[side].columns() == 0) continue;
    ASSIGN_OR_RETURN(*(side == 0 ? response.mutable_coordinates()
                                 : response.mutable_other_coordinates()),
                     call.Write(by_node ? Gather(points[side], nodes)
                                        : points[side].Copy()));
  }
  return absl::OkStatus();
}

absl::StatusOr<InformationResponse> ByIds(std::span<const Graph> graphs,
                                          GraphInformationOptions options,
                                          Call& call) {
  // The first, the other, and the other as the first would be.
  std::array<GraphPoints, 3> drawn;
  RETURN_IF_ERROR(call.context().ParallelTry(drawn.size(), [&](size_t i) {
    ASSIGN_OR_RETURN(drawn[i], DrawPoints(graphs[std::min<size_t>(i, 1)], i % 2,
                                          options, call.context()));
    return absl::OkStatus();
  }));
  for (const size_t side : {0, 1})
    WarnOfEmbedding(graphs[side], drawn[side].arbitrary, call.context());
  ASSIGN_OR_RETURN(const GraphDependence found,
                   DependenceOf(graphs[0], drawn[0].points, graphs[1],
                                drawn[1].points, options, call.context()));
  ASSIGN_OR_RETURN(const GraphDependence own,
                   DependenceOf(graphs[1], drawn[2].points, graphs[1],
                                drawn[1].points, options, call.context()));
  if (own.value <= 0)
    call.context().Warn("no_shape",
                        "other: its embedding says nothing even of itself, so "
                        "go by p_value and edge_information, not by the value");
  InformationResponse response;
  response.set_measure("mutual_information");
  response.set_value(found.value);
  response.set_p_value(found.p_value);
  response.set_self_information(own.value);
  response.set_conditional_entropy(std::max(own.value - found.value, 0.0));
  response.set_edge_information(found.edge_information);
  response.set_scaled_edge_information(found.scaled_edge_information);
  RETURN_IF_ERROR(WritePairs(graphs, found.pairs, found.coordinates, false,
                             call, response));
  return response;
}

absl::StatusOr<InformationResponse> ByAligning(
    std::span<const Graph> graphs, const GraphInformationOptions& options,
    Call& call) {
  for (const Graph& graph : graphs) RETURN_IF_ERROR(Shape::CheckSize(graph));
  std::array<Shape, 2> shapes;
  RETURN_IF_ERROR(call.context().ParallelTry(shapes.size(), [&](size_t i) {
    ASSIGN_OR_RETURN(shapes[i], Shape::Of(graphs[i], options, call.context()));
    return absl::OkStatus();
  }));
  for (const Graph& graph : graphs)
    WarnOfEmbedding(graph, false, call.context());
  ASSIGN_OR_RETURN(const Similarity found,
                   SimilarityOf(shapes[0], shapes[1], options, call.context()));
  InformationResponse response;
  response.set_measure("similarity");
  response.set_value(found.value);
  response.set_information(found.information);
  response.set_self_information(found.self_information);
  response.set_edge_information(found.edge_information);
  response.set_scaled_edge_information(found.scaled_edge_information);
  response.set_residual(found.residual);
  RETURN_IF_ERROR(
      WritePairs(graphs, found.pairs, found.coordinates, true, call, response));
  return response;
}

absl::StatusOr<InformationResponse> RunGraphMutualInformation(
    const v1::GraphMutualInformationRequest& request, Call& call) {
  GraphInformationOptions options{
      .dimensions = IfGiven(request.has_dimensions(), request.dimensions()),
      .seed = request.seed()};
  call.ReadInOrder("reference", request.reference(), options.reference);
  call.Read("alpha", request.has_alpha(), request.alpha(), options.alpha);
  call.Read("k", request.has_k(), request.k(), options.k);
  call.Read("permutations", request.has_permutations(), request.permutations(),
            options.permutations);
  RETURN_IF_ERROR(options.Check());
  std::array<Graph, 2> graphs;
  ASSIGN_OR_RETURN(graphs[0], ReadGraph("graph", request.graph(), call));
  ASSIGN_OR_RETURN(graphs[1], ReadGraph("other", request.other(), call));
  bool ids = request.correspondence() == v1::CORRESPONDENCE_UNSPECIFIED &&
             ChooseIds(graphs[0], graphs[1], call.context());
  call.Read("correspondence", request.correspondence(),
            {{v1::CORRESPONDENCE_IDS, true}, {v1::CORRESPONDENCE_ALIGN, false}},
            ids);
  return ids ? ByIds(graphs, options, call) : ByAligning(graphs, options, call);
}

double GraphMutualInformationMemory(
    const v1::GraphMutualInformationRequest& request, Call& call) {
  const int dimensions =
      std::max(request.dimensions(), Shape::kUsualDimensions);
  double bytes = 0;
  double table = request.correspondence() == v1::CORRESPONDENCE_IDS ? 0 : 4;
  for (const v1::Graph* graph : {&request.graph(), &request.other()}) {
    bytes += 1.5 * EmbeddingBytes(*graph, dimensions, call);
    table *= std::min<double>(MostNodes(*graph, call), Shape::kMostNodes);
  }
  return bytes + table;
}

}  // namespace

std::vector<Method> GraphInformationMethods() {
  const std::string star =
      "graph { edges { shape: [3, 2] integers: [0, 1, 1, 2, 1, 3] } }";
  return {MakeMethod(RunGraphEntropy, GraphEntropyMemory, star),
          MakeMethod(RunEmbedGraph, EmbedGraphMemory, star),
          MakeMethod(RunGraphMutualInformation, GraphMutualInformationMemory,
                     star + "other { edges { shape: [3, 2] integers: [0, 1, 1, "
                            "2, 2, 3] } } correspondence: CORRESPONDENCE_IDS")};
}

}  // namespace graphinfo
