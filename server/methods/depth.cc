// The adapters of the methods that say how deep a GCN should be.

#include <optional>
#include <utility>

#include "core/comparison/cut_distance.h"
#include "core/gcn/capacity.h"
#include "core/gcn/degree_twin.h"
#include "core/gcn/depth_profile.h"
#include "graphinfo/v1/gcn.pb.h"
#include "server/methods/activations.h"
#include "server/methods/graph_models.h"
#include "server/methods/graphs.h"
#include "server/methods/labels.h"
#include "server/methods/memory.h"
#include "server/methods/method.h"

namespace graphinfo {
namespace {

// Writes one field of each row.
template <typename Row, typename Field>
absl::Status WriteColumn(const std::vector<Row>& rows, Field field, Call& call,
                         v1::Array* target) {
  std::vector<double> values;
  size_t columns = 0;
  for (const Row& row : rows) {
    const auto value = std::invoke(field, row);
    if constexpr (std::is_floating_point_v<decltype(value)>) {
      values.push_back(value);
    } else {
      values.insert(values.end(), value.begin(), value.end());
      columns = value.size();
    }
  }
  ASSIGN_OR_RETURN(*target, call.Write<double>(values, columns));
  return absl::OkStatus();
}

// What a Population refers to.
struct Source {
  std::optional<GraphModel> model;
  std::vector<Graph> graphs;
};

absl::StatusOr<Source> ReadSource(const std::string& side, bool has_model,
                                  const v1::GraphModel& model,
                                  const pb::RepeatedPtrField<v1::Graph>& graphs,
                                  Call& call) {
  Source source;
  if (graphs.empty()) {
    ASSIGN_OR_RETURN(source.model, ReadModel("model" + side, model, call));
  } else if (has_model) {
    return Invalid("graphs", side, ": give them or model", side, ", not both");
  } else {
    ASSIGN_OR_RETURN(source.graphs, ReadGraphs("graphs" + side, graphs, call));
  }
  return source;
}

absl::Status WriteCapacity(const Capacity& capacity, Call& call,
                           v1::GcnCapacityResponse& response) {
  response.set_verdict(static_cast<v1::Verdict>(
      v1::VERDICT_SEPARABLE_WHEN_DEEP + static_cast<int>(capacity.verdict)));
  response.set_reason(capacity.reason);
  response.set_delta(capacity.delta);
  if (capacity.mixing_depth) response.set_mixing_depth(*capacity.mixing_depth);
  response.set_deep_depth(capacity.deep.depth);
  response.set_deep_accuracy(capacity.deep.accuracy);
  response.set_deep_trained_accuracy(capacity.deep.trained_accuracy);
  response.set_noise_threshold(capacity.noise_threshold);
  if (capacity.error_lower_bound)
    response.set_error_lower_bound(*capacity.error_lower_bound);
  response.set_bound_note(capacity.bound_note);
  const auto write = [&](auto field, v1::Array* target) {
    return WriteColumn(capacity.by_depth, field, call, target);
  };
  RETURN_IF_ERROR(write(&AtDepth::accuracy, response.mutable_accuracy()));
  RETURN_IF_ERROR(
      write(&AtDepth::interval, response.mutable_accuracy_interval()));
  RETURN_IF_ERROR(
      write(&AtDepth::trained_accuracy, response.mutable_trained_accuracy()));
  RETURN_IF_ERROR(
      write(&AtDepth::trained_interval, response.mutable_trained_interval()));
  RETURN_IF_ERROR(write(&AtDepth::distance, response.mutable_distance()));
  RETURN_IF_ERROR(
      write(&AtDepth::sampling_floor, response.mutable_sampling_floor()));
  if (capacity.deep.limit_distance)
    RETURN_IF_ERROR(
        write([](const AtDepth& at) { return at.limit_distance.value_or(0); },
              response.mutable_limit_distance()));
  return WriteColumn(
      std::vector{capacity.degree_profiles[0], capacity.degree_profiles[1]},
      std::identity(), call, response.mutable_degree_profiles());
}

absl::StatusOr<v1::GcnCapacityResponse> RunGcnCapacity(
    const v1::GcnCapacityRequest& request, Call& call) {
  v1::GcnCapacityResponse response;
  ASSIGN_OR_RETURN(const Source first,
                   ReadSource("0", request.has_model0(), request.model0(),
                              request.graphs0(), call));
  Source second;
  if (!request.has_tau()) {
    ASSIGN_OR_RETURN(second,
                     ReadSource("1", request.has_model1(), request.model1(),
                                request.graphs1(), call));
  } else if (request.has_model1() || !request.graphs1().empty() ||
             !first.model) {
    return Invalid("tau: makes model1 from model0, so give only that model");
  } else {
    ASSIGN_OR_RETURN(GraphModel twin,
                     DegreeTwin("model1", *first.model, request.tau()));
    ASSIGN_OR_RETURN(
        *response.mutable_probabilities1(),
        call.Write<double>(twin.options().probabilities, twin.blocks()));
    second.model = std::move(twin);
  }

  CapacityOptions options{.noise = request.noise(), .seed = request.seed()};
  call.Record("noise", options.noise);
  call.Read("depths", request.depths(), options.depths);
  EmbeddingOptions& embedding = options.embedding;
  ReadActivation("activation", request.activation(), call,
                 embedding.activation);
  call.Record("weight_spread",
              embedding.weight_spread = request.weight_spread());
  if (request.has_weights()) {
    ASSIGN_OR_RETURN(embedding.weights,
                     call.ReadFinite("weights", request.weights()));
  }
  int count = CapacityOptions::kGraphs;
  if (first.model || second.model) {
    if (request.n() == 0)
      return Invalid("n: is missing; give the number of nodes");
    call.Read("num_graphs", request.has_num_graphs(), request.num_graphs(),
              count);
  } else if (request.n() != 0 || request.has_num_graphs()) {
    return Invalid("n, num_graphs: are for models, not observed graphs");
  }
  const auto population = [&](const Source& source, const char* name) {
    return source.model ? Population::Of(*source.model, request.n(), count,
                                         !embedding.identity_weights(),
                                         request.seed(), call.context())
                        : Population::Of(name, source.graphs);
  };
  ASSIGN_OR_RETURN(const Population kind0, population(first, "graphs0"));
  ASSIGN_OR_RETURN(const Population kind1, population(second, "graphs1"));
  ASSIGN_OR_RETURN(const Capacity capacity,
                   GcnCapacity({kind0, kind1}, options, call.context()));
  ASSIGN_OR_RETURN(*response.mutable_depths(),
                   call.Write<int32_t>(options.depths));
  RETURN_IF_ERROR(WriteCapacity(capacity, call, response));
  if (first.model && second.model) {
    ASSIGN_OR_RETURN(const double alpha0, first.model->Sparsity(request.n()));
    ASSIGN_OR_RETURN(const double alpha1, second.model->Sparsity(request.n()));
    ASSIGN_OR_RETURN(const CutDistance cut,
                     CutDistanceBetween(StepFunction::Of(*first.model, alpha0),
                                        StepFunction::Of(*second.model, alpha1),
                                        request.seed(), call.context()));
    response.set_cut_distance(cut.value);
  }
  return response;
}

double GcnCapacityMemory(const v1::GcnCapacityRequest& request, Call& call) {
  double held = 16 * call.SizeOf(request.weights()).cells();
  double graphs = 2.0 * std::clamp(request.num_graphs(), 100, 100'000);
  double nodes = 0;
  double one = 0;
  for (const v1::GraphModel* model : {&request.model0(), &request.model1()}) {
    const ModelSize size = SizeOf(*model, request.n(), call);
    nodes = std::max(nodes, size.nodes);
    const bool bits = size.edges > Population::kDense * nodes * nodes / 2;
    one = std::max(one,
                   bits ? nodes * nodes / 8 : size.bytes() + 32 * size.edges);
    held += model->has_latent() ? 7e7 : 1e7;
  }
  for (const auto* set : {&request.graphs0(), &request.graphs1()}) {
    for (const v1::Graph& graph : *set) {
      held += GraphBytes(graph, call);
      nodes = std::max(nodes, std::min(MostNodes(graph, call), 1e4));
      ++graphs;
    }
  }
  const double depths = std::max(request.depths_size(), 10) + 2;
  const bool matrices = request.activation() > v1::ACTIVATION_IDENTITY;
  one += nodes * (1000 + 8 * depths + (matrices ? 12 * nodes : 0));
  return held + AtOnce(graphs) * one + 2048 * graphs * depths;
}

absl::Status WriteMeasures(const std::vector<Smoothness>& rows, Call& call,
                           v1::DepthProfileResponse& response) {
  for (const auto& [field, target] :
       {std::pair(&Smoothness::distance_to_stationarity,
                  response.mutable_distance_to_stationarity()),
        {&Smoothness::dirichlet_quotient,
         response.mutable_dirichlet_quotient()},
        {&Smoothness::mad, response.mutable_mad()},
        {&Smoothness::mad_all_pairs, response.mutable_mad_all_pairs()},
        {&Smoothness::walk_distance, response.mutable_walk_distance()}})
    RETURN_IF_ERROR(WriteColumn(rows, field, call, target));
  if (rows[0].validation_accuracy)
    RETURN_IF_ERROR(WriteColumn(
        rows, [](const auto& at) { return at.validation_accuracy.value_or(0); },
        call, response.mutable_validation_accuracy()));
  if (!rows[0].test_accuracy) return absl::OkStatus();
  return WriteColumn(
      rows, [](const auto& at) { return at.test_accuracy.value_or(0); }, call,
      response.mutable_test_accuracy());
}

absl::StatusOr<v1::DepthProfileResponse> RunDepthProfile(
    const v1::DepthProfileRequest& request, Call& call) {
  const NodeTable x{"features", request.features()};
  const NodeTable y{"labels", request.labels()};
  const NodeTable split{"split", request.split()};
  ASSIGN_OR_RETURN(const Graph graph, ReadGraph("graph", request.graph(), call,
                                                {.tables = {x, y, split}}));
  std::optional<Points> features;
  std::optional<NodeLabels> labels;
  if (x.given()) {
    ASSIGN_OR_RETURN(features, ReadNodePoints(graph, x, call));
  }
  if (y.given()) {
    ASSIGN_OR_RETURN(const Labels read, ReadByNode(graph, y, call));
    if (KindOf(read) == LabelKind::kAmounts)
      RETURN_IF_ERROR(CheckClasses(read));
    ASSIGN_OR_RETURN(labels, ReadNodeLabels(graph, y, split, call));
  } else if (split.given()) {
    return Invalid("split: needs labels");
  }
  DepthOptions options{.normalize_rows = request.normalize_rows(),
                       .seed = request.seed()};
  call.Record("normalize_rows", options.normalize_rows);
  call.Read("depths", request.depths(), options.depths);
  if (request.architecture() > v1::ARCHITECTURE_SGC)
    return Invalid(
        "architecture: must be gcn or sgc here; sweep TrainNodeClassifier for "
        "another");
  call.Read("architecture", request.architecture(),
            {{v1::ARCHITECTURE_GCN, Architecture::kGcn},
             {v1::ARCHITECTURE_SGC, Architecture::kSgc}},
            options.architecture);
  call.Read("self_loops", request.has_self_loops(), request.self_loops(),
            options.self_loops);
  call.Read("tolerance", request.has_tolerance(), request.tolerance(),
            options.tolerance);
  ASSIGN_OR_RETURN(
      const DepthReport report,
      DepthProfile(graph, features, labels, options, call.context()));

  v1::DepthProfileResponse response;
  response.mutable_recommended_depths()->Add(report.advice.depths.begin(),
                                             report.advice.depths.end());
  response.set_architecture(
      std::max(request.architecture(), v1::ARCHITECTURE_GCN));
  response.set_best_depth(report.advice.best);
  response.set_reason(report.advice.reason);
  if (labels)
    response.mutable_classes()->Add(labels->names.begin(), labels->names.end());
  response.set_num_components(report.components);
  response.set_largest_component(report.largest_component);
  response.set_isolated_nodes(report.isolated_nodes);
  response.set_bipartite_components(report.bipartite_components);
  const Mixing& mixing = report.mixing;
  response.set_second_eigenvalue(mixing.second.value);
  response.set_eigenvalue_error(mixing.second.error);
  response.set_spectral_gap(1 - mixing.second.value);
  if (mixing.at_least) response.set_mixing_time_lower(*mixing.at_least);
  if (mixing.at_most) response.set_mixing_time_upper(*mixing.at_most);
  ASSIGN_OR_RETURN(*response.mutable_depths(),
                   call.Write<int32_t>(options.depths));
  RETURN_IF_ERROR(WriteMeasures(report.by_depth, call, response));
  return response;
}

double DepthProfileMemory(const v1::DepthProfileRequest& request, Call& call) {
  const Call::Size x = call.SizeOf(request.features());
  const double side =
      request.has_labels() ? std::min({x.rows, x.columns, 1e4}) : 0;
  return GraphBytes(request.graph(), call) + 8 * side * side +
         (request.has_features() ? 40 * x.cells()
                                 : 300 * MostNodes(request.graph(), call));
}

}  // namespace

std::vector<Method> DepthMethods() {
  return {
      MakeMethod(RunGcnCapacity, GcnCapacityMemory,
                 "model0 { block_model { probabilities { values: [0.6] } } } "
                 "model1 { graphon { name: GRAPHON_NAME_LOGISTIC } } n: 20"),
      MakeMethod(
          RunDepthProfile, DepthProfileMemory,
          "graph { edges { shape: [3, 2] integers: [0, 1, 1, 2, 1, 3] } }"
          "features { values: [1, 2, 4, 8] }")};
}

}  // namespace graphinfo
