#include "core/comparison/cut_distance.h"
#include "core/comparison/walk_entropy.h"
#include "graphinfo/v1/comparison.pb.h"
#include "server/methods/graphs.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

absl::StatusOr<v1::GraphEntropyResponse> RunGraphEntropy(
    const v1::GraphEntropyRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Graph graph,
                   ReadGraph("graph", request.graph(), call));
  call.Record("kind", std::string("random_walk"));
  ASSIGN_OR_RETURN(const double entropy,
                   RandomWalkEntropy(graph, call.context()));
  v1::GraphEntropyResponse response;
  response.set_value(entropy);
  response.set_num_nodes(graph.size());
  response.set_num_edges(graph.edges());
  response.set_directed(graph.directed());
  return response;
}

double GraphEntropyMemory(const v1::GraphEntropyRequest& request, Call& call) {
  return GraphBytes(request.graph(), call);
}

absl::StatusOr<v1::GraphDistanceResponse> RunGraphDistance(
    const v1::GraphDistanceRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Graph graph,
                   ReadGraph("graph", request.graph(), call));
  ASSIGN_OR_RETURN(const Graph other,
                   ReadGraph("other", request.other(), call));
  bool by_id = false;
  call.Read("kind", request.kind(),
            {{v1::GRAPH_DISTANCE_KIND_CUT_DISTANCE, false},
             {v1::GRAPH_DISTANCE_KIND_CUT_NORM, true}},
            by_id);
  CutDistance distance;
  if (by_id) {
    ASSIGN_OR_RETURN(distance.bracket,
                     CutNorm(graph, other, request.seed(), call.context()));
    distance.value = distance.bracket.lower;
  } else {
    ASSIGN_OR_RETURN(const StepFunction first, StepFunction::Of(graph));
    ASSIGN_OR_RETURN(const StepFunction second, StepFunction::Of(other));
    ASSIGN_OR_RETURN(distance, CutDistanceBetween(first, second, request.seed(),
                                                  call.context()));
  }
  v1::GraphDistanceResponse response;
  response.set_value(distance.value);
  response.set_lower_bound(distance.bracket.lower);
  response.set_upper_bound(distance.bracket.upper);
  response.set_exactness(
      distance.bracket.exact()                   ? v1::EXACTNESS_EXACT
      : distance.value == distance.bracket.lower ? v1::EXACTNESS_LOWER_BOUND
      : distance.value == distance.bracket.upper ? v1::EXACTNESS_UPPER_BOUND
                                                 : v1::EXACTNESS_ESTIMATE);
  return response;
}

double GraphDistanceMemory(const v1::GraphDistanceRequest& request,
                           Call& call) {
  const double nodes =
      MostNodes(request.graph(), call) + MostNodes(request.other(), call);
  const double side =
      request.kind() == v1::GRAPH_DISTANCE_KIND_CUT_NORM
          ? 0
          : std::min<double>(nodes, 2 * StepFunction::kMostNodes);
  return 2 * (GraphBytes(request.graph(), call) +
              GraphBytes(request.other(), call)) +
         256 * nodes + 32 * side * side;
}

}  // namespace

std::vector<Method> ComparisonMethods() {
  return {
      MakeMethod(
          RunGraphEntropy, GraphEntropyMemory,
          "graph { edges { shape: [3, 2] integers: [0, 1, 1, 2, 1, 3] } }"),
      MakeMethod(RunGraphDistance, GraphDistanceMemory,
                 "graph { edges { shape: [2, 2] integers: [0, 1, 1, 2] } }"
                 "other { edges { shape: [2, 2] integers: [0, 1, 2, 3] } }")};
}

}  // namespace graphinfo
