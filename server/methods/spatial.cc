#include <algorithm>

#include "core/spatial/neighbors.h"
#include "core/spatial/spanning_tree.h"
#include "graphinfo/v1/spatial.pb.h"
#include "server/methods/memory.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

absl::StatusOr<v1::NeighborGraphResponse> RunNeighborGraph(
    const v1::NeighborGraphRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Points x, call.ReadPoints("x", request.x()));
  NeighborOptions options;
  call.Read("k", request.has_k(), request.k(), options.k);
  call.Read("norm", request.norm(), options.norm);
  Neighbors found;
  if (request.has_queries()) {
    ASSIGN_OR_RETURN(const Points queries,
                     call.ReadPoints("queries", request.queries()));
    ASSIGN_OR_RETURN(found,
                     NearestNeighbors(x, queries, options, call.context()));
  } else {
    ASSIGN_OR_RETURN(found, NearestNeighbors(x, options, call.context()));
  }
  v1::NeighborGraphResponse response;
  ASSIGN_OR_RETURN(*response.mutable_neighbors(), call.Write(found.rows));
  ASSIGN_OR_RETURN(*response.mutable_distances(), call.Write(found.distances));
  return response;
}

double NeighborGraphMemory(const v1::NeighborGraphRequest& request,
                           Call& call) {
  const Call::Size x = call.SizeOf(request.x());
  const Call::Size queries = call.SizeOf(request.queries());
  const double k =
      UsableK(request.has_k() ? request.k() : NeighborOptions().k, x);
  return TreeBytes(x) + TreeBytes(queries) +
         ListBytes(request.has_queries() ? queries : x, k);
}

absl::StatusOr<v1::SpanningTreeResponse> RunSpanningTree(
    const v1::SpanningTreeRequest& request, Call& call) {
  ASSIGN_OR_RETURN(const Points x, call.ReadPoints("x", request.x()));
  SpanningTreeOptions options;
  call.Read("trees", request.has_trees(), request.trees(), options.trees);
  call.Read("gamma", request.has_gamma(), request.gamma(), options.gamma);
  ASSIGN_OR_RETURN(const SpanningTrees trees,
                   MinimumSpanningTrees(x, options, call.context()));
  v1::SpanningTreeResponse response;
  if (request.has_labels()) {
    ASSIGN_OR_RETURN(const Labels labels,
                     call.ReadLabels("labels", request.labels()));
    RETURN_IF_ERROR(CheckLabelCount(x, labels));
    response.set_cross_edges(labels.CrossEdges(trees.edges));
  }
  ASSIGN_OR_RETURN(*response.mutable_edges(), call.Write(trees.edges));
  ASSIGN_OR_RETURN(*response.mutable_lengths(),
                   call.Write<double>(trees.lengths));
  response.set_total_length(trees.total_length);
  response.mutable_tree_sizes()->Add(trees.sizes.begin(), trees.sizes.end());
  return response;
}

double SpanningTreeMemory(const v1::SpanningTreeRequest& request, Call& call) {
  return SpanningTreeBytes(call.SizeOf(request.x()), request.trees());
}

}  // namespace

std::vector<Method> SpatialMethods() {
  return {
      MakeMethod(RunNeighborGraph, NeighborGraphMemory,
                 "x { values: [0, 1, 3, 6, 10, 15, 21] }"),
      MakeMethod(RunSpanningTree, SpanningTreeMemory,
                 "x { shape: [3, 2] values: [0, 0, 3, 4, 3, 5] }"),
  };
}

}  // namespace graphinfo
