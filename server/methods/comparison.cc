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

}  // namespace

std::vector<Method> ComparisonMethods() {
  return {MakeMethod(
      RunGraphEntropy, GraphEntropyMemory,
      "graph { edges { shape: [3, 2] integers: [0, 1, 1, 2, 1, 3] } }")};
}

}  // namespace graphinfo
