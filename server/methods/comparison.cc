#include <algorithm>

#include "core/comparison/collection.h"
#include "core/comparison/retrieval.h"
#include "core/comparison/similarity.h"
#include "core/comparison/von_neumann.h"
#include "core/graph/spectrum.h"
#include "graphinfo/v1/comparison.pb.h"
#include "server/methods/graphs.h"
#include "server/methods/memory.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

// The distances are in one order in all three lists.
constexpr int kLikenesses = 2;
static_assert(v1::GraphMeasure_MAX == v1::GraphDistanceKind_MAX + kLikenesses);
static_assert(v1::GraphMeasure_MAX ==
              static_cast<int>(Measure::kEntropyGap) + 1);

v1::GraphMeasure WireMeasure(const v1::GraphDistanceRequest& request) {
  return static_cast<v1::GraphMeasure>(std::max<int>(request.kind(), 1) +
                                       kLikenesses);
}
v1::GraphMeasure WireMeasure(const v1::CompareGraphsRequest& request) {
  return std::max(request.measure(), v1::GRAPH_MEASURE_SIMILARITY);
}

template <typename Request>
Measure MeasureOf(const Request& request) {
  return static_cast<Measure>(WireMeasure(request) - 1);
}

template <typename Request>
MeasureOptions ReadOptions(const char* field, const Request& request,
                           Call& call) {
  MeasureOptions options{MeasureOf(request)};
  call.Record(field,
              ShortName(*v1::GraphMeasure_descriptor()->FindValueByNumber(
                  WireMeasure(request))));
  if (options.measure == Measure::kQuantumJensenShannon)
    call.Read("beta", request.has_beta(), request.beta(), options.beta);
  if (options.measure == Measure::kNetLsd)
    call.ReadInOrder("normalization", request.normalization(),
                     options.heat_scale);
  options.information.dimensions =
      IfGiven(request.has_dimensions(), request.dimensions());
  if (request.has_dimensions()) call.Record("dimensions", request.dimensions());
  options.information.seed = request.seed();
  return options;
}

GraphNeeds NeedsOf(Measure measure) {
  return {.loops = measure != Measure::kEntropyGap,
          .weights = measure != Measure::kHamming &&
                     measure != Measure::kDegreeDivergence};
}

// The bytes for each pair of nodes that are kept of a graph, and that are used
// for a while, in graphs of up to `most` nodes.
struct Squares {
  double kept = 0;
  double used = 0;
  double most = 0;
};

Squares SquaresOf(Measure measure) {
  switch (measure) {
    case Measure::kSimilarity:
    case Measure::kHenzePenrose:
      return {0, 4, Shape::kMostNodes};
    case Measure::kCutDistance:
      return {8, 112, StepFunction::kMostNodes};
    case Measure::kQuantumJensenShannon:
      return {8, 32, GibbsState::kMostNodes};
    case Measure::kNetLsd:
      return {0, 8, HeatTrace::kMostExact};
    case Measure::kLaplacianSpectrum:
      return {0, 8, kMostDenseNodes};
    case Measure::kEntropyGap:
      return {0, 8, VonNeumannOptions::kMostExactUnasked};
    default:
      return {};
  }
}

double MeasureBytes(Measure measure, std::span<const v1::Graph* const> graphs,
                    Call& call) {
  const Squares squares = SquaresOf(measure);
  double kept = 0;
  double used = 0;
  for (const v1::Graph* graph : graphs) {
    const double nodes = MostNodes(*graph, call);
    const double cells = std::pow(std::min(nodes, squares.most), 2);
    kept += 2 * GraphBytes(*graph, call) + 600 * nodes + squares.kept * cells;
    used = std::max(used, squares.used * cells + 1000 * nodes);
  }
  return kept + AtOnce(static_cast<double>(graphs.size())) * used;
}

absl::StatusOr<v1::GraphDistanceResponse> RunGraphDistance(
    const v1::GraphDistanceRequest& request, Call& call) {
  const MeasureOptions options = ReadOptions("kind", request, call);
  const GraphNeeds needs = NeedsOf(options.measure);
  std::array<Graph, 2> graphs;
  ASSIGN_OR_RETURN(graphs[0], ReadGraph("graph", request.graph(), call, needs));
  ASSIGN_OR_RETURN(graphs[1], ReadGraph("other", request.other(), call, needs));
  ASSIGN_OR_RETURN(const Measurer between,
                   Prepare(graphs, options, call.context()));
  ASSIGN_OR_RETURN(const Measurement distance, between(0, 1, call.context()));
  v1::GraphDistanceResponse response;
  response.set_value(distance.value);
  response.set_lower_bound(distance.bracket.lower);
  response.set_upper_bound(distance.bracket.upper);
  response.set_exactness(
      distance.estimate                          ? v1::EXACTNESS_ESTIMATE
      : distance.bracket.exact()                 ? v1::EXACTNESS_EXACT
      : distance.value == distance.bracket.lower ? v1::EXACTNESS_LOWER_BOUND
      : distance.value == distance.bracket.upper ? v1::EXACTNESS_UPPER_BOUND
                                                 : v1::EXACTNESS_ESTIMATE);
  return response;
}

double GraphDistanceMemory(const v1::GraphDistanceRequest& request,
                           Call& call) {
  return MeasureBytes(MeasureOf(request),
                      std::array{&request.graph(), &request.other()}, call);
}

// A graph without a label is in a class of its own.
absl::StatusOr<Labels> ReadClasses(const v1::CompareGraphsRequest& request,
                                   Call& call) {
  ASSIGN_OR_RETURN(Labels labels,
                   ReadByNode(RowOwners(request.graphs()),
                              {"labels", request.labels()}, call));
  labels.classes = labels.names.size();
  for (uint32_t& label : labels.of_row) {
    if (labels.names[label].empty()) label = labels.classes++;
  }
  if (labels.of_row.empty() || std::ranges::max(labels.Sizes()) > 1)
    return labels;
  call.context().Warn(
      "no_classes", "labels: no two graphs share one, so nothing is retrieved");
  return Labels();
}

absl::StatusOr<v1::CompareGraphsResponse> RunCompareGraphs(
    const v1::CompareGraphsRequest& request, Call& call) {
  const MeasureOptions options = ReadOptions("measure", request, call);
  ASSIGN_OR_RETURN(
      const std::vector<Graph> graphs,
      ReadGraphs("graphs", request.graphs(), call, NeedsOf(options.measure)));
  Labels labels;
  if (request.has_labels()) {
    ASSIGN_OR_RETURN(labels, ReadClasses(request, call));
  }
  ASSIGN_OR_RETURN(const Matrix<double> table,
                   CompareAll(graphs, options, call.context()));
  v1::CompareGraphsResponse response;
  response.set_is_distance(IsDistance(options.measure));
  ASSIGN_OR_RETURN(*response.mutable_names(),
                   WriteNodeIds(RowOwners(request.graphs()), call));
  if (labels.classes > 0) {
    ASSIGN_OR_RETURN(
        const Retrieval found,
        Retrieve(table, response.is_distance(), labels, call.context()));
    response.set_retrieval_auc(found.auc);
    response.set_nearest_accuracy(found.nearest_accuracy);
    ASSIGN_OR_RETURN(*response.mutable_recall(),
                     call.Write<double>(found.recall));
  }
  ASSIGN_OR_RETURN(*response.mutable_matrix(), call.Write(table));
  return response;
}

double CompareGraphsMemory(const v1::CompareGraphsRequest& request,
                           Call& call) {
  const double count = std::min<double>(request.graphs_size(), kMostCompared);
  return 16 * count * count +
         MeasureBytes(MeasureOf(request),
                      {request.graphs().data(),
                       static_cast<size_t>(request.graphs_size())},
                      call);
}

}  // namespace

std::vector<Method> ComparisonMethods() {
  return {
      MakeMethod(RunGraphDistance, GraphDistanceMemory,
                 "graph { edges { shape: [2, 2] integers: [0, 1, 1, 2] } }"
                 "other { edges { shape: [2, 2] integers: [0, 1, 2, 3] } }"),
      MakeMethod(RunCompareGraphs, CompareGraphsMemory,
                 "graphs { edges { shape: [2, 2] integers: [0, 1, 1, 2] } }"
                 "graphs { edges { shape: [2, 2] integers: [0, 1, 2, 3] } }"
                 "labels { integers: [1, 1] }")};
}

}  // namespace graphinfo
