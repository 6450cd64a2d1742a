#include <algorithm>
#include <array>

#include "absl/container/flat_hash_map.h"
#include "core/training/graphs.h"
#include "core/training/links.h"
#include "core/training/nodes.h"
#include "server/methods/examples.h"
#include "server/methods/graphs.h"
#include "server/methods/method.h"
#include "server/methods/trained_models.h"

namespace graphinfo {
namespace {

template <typename Request>
void ReadCommon(const Request& request, StackOptions& network, FitOptions& fit,
                Call& call) {
  call.ReadInOrder("architecture", request.architecture(),
                   network.architecture);
  call.Read("layers", request.has_layers(), request.layers(), network.layers);
  call.Read("hidden", request.has_hidden(), request.hidden(), network.hidden);
  call.Read("dropout", request.has_dropout(), request.dropout(),
            network.dropout);
  if constexpr (requires { request.order(); })
    call.Read("order", request.has_order(), request.order(), network.order);
  call.Read("epochs", request.has_epochs(), request.epochs(), fit.epochs);
  call.Read("patience", request.has_patience(), request.patience(),
            fit.patience);
  call.Read("learning_rate", request.has_learning_rate(),
            request.learning_rate(), fit.learning_rate);
  call.Read("weight_decay", request.has_weight_decay(), request.weight_decay(),
            fit.weight_decay);
  fit.seed = request.seed();
}

template <typename Response>
absl::Status WriteTraining(const Model& model, const Fitted& fitted, Call& call,
                           Response& response) {
  response.set_best_epoch(fitted.best_epoch);
  v1::History& history = *response.mutable_history();
  ASSIGN_OR_RETURN(*history.mutable_training_loss(),
                   call.Write<double>(fitted.training_loss));
  if (!fitted.validation_loss.empty()) {
    ASSIGN_OR_RETURN(*history.mutable_validation_loss(),
                     call.Write<double>(fitted.validation_loss));
    ASSIGN_OR_RETURN(*history.mutable_validation_score(),
                     call.Write<double>(fitted.validation_score));
  }
  ASSIGN_OR_RETURN(*response.mutable_model(), WriteModel(model, call));
  return absl::OkStatus();
}

absl::StatusOr<v1::Array> WritePredicted(const Outputs& outputs,
                                         const Matrix<float>& read,
                                         Call& call) {
  if (outputs.kind == TargetKind::kClass) {
    const auto best = [&](size_t i) {
      return outputs.classes[std::max_element(read.row(i), read.row(i + 1)) -
                             read.row(i)];
    };
    return WriteNodeIds({read.rows(), best}, call);
  }
  std::vector<double> numbers;
  std::vector<int32_t> decisions;
  for (const float value : read.values()) {
    numbers.push_back(outputs.shift + outputs.scale * value);
    decisions.push_back(value > 0.5F ? 1 : 0);
  }
  return outputs.kind == TargetKind::kNumber
             ? call.Write<double>(numbers)
             : call.Write<int32_t>(decisions, read.columns());
}

template <typename Response>
absl::Status WritePredictions(const Outputs& outputs, const Matrix<float>& read,
                              Call& call, Response& response) {
  response.mutable_classes()->Assign(outputs.classes.begin(),
                                     outputs.classes.end());
  ASSIGN_OR_RETURN(*response.mutable_predictions(),
                   WritePredicted(outputs, read, call));
  if (outputs.kind == TargetKind::kNumber) return absl::OkStatus();
  ASSIGN_OR_RETURN(*response.mutable_probabilities(), call.Write(read));
  return absl::OkStatus();
}

absl::StatusOr<v1::Array> WriteSplit(const Targets& targets, Call& call) {
  static constexpr std::array kNames = {"none", "train", "val", "test"};
  return call.WriteTexts(targets.size(), [&](size_t i) -> std::string {
    return kNames[static_cast<size_t>(targets.roles[i])];
  });
}

absl::StatusOr<v1::Array> WritePairs(const Graph& graph,
                                     std::span<const uint32_t> ends,
                                     Call& call) {
  if (ends.empty()) return call.Write(std::span<const int32_t>(), 2);
  return WriteNodeIds(graph, call, ends, 2);
}

absl::StatusOr<v1::Graph> WriteAttention(const Graph& graph,
                                         const SparseMatrix<float>& p,
                                         Call& call) {
  std::vector<uint32_t> ends;
  for (uint32_t i = 0; i < p.rows(); ++i) {
    for (size_t k = p.starts[i]; k < p.starts[i + 1]; ++k)
      ends.insert(ends.end(), {i, p.indices[k]});
  }
  v1::Graph attention;
  attention.set_directed(true);
  ASSIGN_OR_RETURN(*attention.mutable_edges(), WritePairs(graph, ends, call));
  ASSIGN_OR_RETURN(*attention.mutable_weights(),
                   call.Write<float>({p.values.data(), p.starts.back()}));
  return attention;
}

absl::StatusOr<v1::TrainNodeClassifierResponse> RunTrainNodeClassifier(
    const v1::TrainNodeClassifierRequest& request, Call& call) {
  const NodeTable labels{"labels", request.labels()};
  const NodeTable split{"split", request.split()};
  NodeExamples data;
  RETURN_IF_ERROR(data.Read(request.graph(), request.features(),
                            request.sparse_features(), {labels, split}, call));
  ASSIGN_OR_RETURN(
      Targets targets,
      ReadNodeTargets(data.graph(), labels, split,
                      IfGiven(request.has_regression(), request.regression()),
                      call));
  const bool regression = targets.outputs.kind == TargetKind::kNumber;
  call.Record("regression", regression);
  Architecture architecture = Architecture::kGcn;
  call.ReadInOrder("architecture", request.architecture(), architecture);
  auto [network, fit] =
      NodeDefaults(architecture, targets.outputs, data.features().columns);
  ReadCommon(request, network, fit, call);
  if (network.input_dropout > 0) network.input_dropout = network.dropout;
  call.ReadInOrder("links", request.links(), network.links);
  call.Read("input_dropout", request.has_input_dropout(),
            request.input_dropout(), network.input_dropout);
  call.Read("weight_dropout", request.has_weight_dropout(),
            request.weight_dropout(), network.weight_dropout);
  call.Read("hop_dropout", request.has_hop_dropout(), request.hop_dropout(),
            network.hop_dropout);
  ASSIGN_OR_RETURN(const TrainedNodes trained,
                   TrainOnNodes(data.graph(), data.features(), targets, network,
                                fit, call.context()));
  v1::TrainNodeClassifierResponse response;
  if (trained.test && regression) {
    response.set_test_r2(trained.test->r2);
    response.set_test_rmse(trained.test->rmse);
  } else if (trained.test) {
    response.set_test_accuracy(trained.test->accuracy);
    response.set_test_macro_f1(trained.test->macro_f1);
  }
  if (trained.validation && regression)
    response.set_validation_r2(trained.validation->r2);
  if (trained.validation && !regression)
    response.set_validation_accuracy(trained.validation->accuracy);
  RETURN_IF_ERROR(
      WriteTraining(trained.model, trained.history, call, response));
  ASSIGN_OR_RETURN(*response.mutable_nodes(), WriteNodeIds(data.graph(), call));
  RETURN_IF_ERROR(
      WritePredictions(targets.outputs, trained.read, call, response));
  ASSIGN_OR_RETURN(*response.mutable_split(), WriteSplit(targets, call));
  if (trained.attention) {
    ASSIGN_OR_RETURN(*response.mutable_attention(),
                     WriteAttention(data.graph(), *trained.attention, call));
  }
  return response;
}

absl::StatusOr<v1::TrainGraphClassifierResponse> RunTrainGraphClassifier(
    const v1::TrainGraphClassifierRequest& request, Call& call) {
  GraphClassifierOptions options;
  ReadCommon(request, options.network, options.fit, call);
  call.Read("radius", request.has_radius(), request.radius(), options.radius);
  call.ReadInOrder("pooling", request.pooling(), options.pooling);
  call.Read("batch_size", request.has_batch_size(), request.batch_size(),
            options.batch_size);
  ASSIGN_OR_RETURN(const std::vector<LabelledGraph> graphs,
                   ReadLabelledGraphs(request.graphs(), call));
  const RowOwners owners(request.graphs());
  ASSIGN_OR_RETURN(Targets targets,
                   ReadGraphTargets(owners, {"labels", request.labels()},
                                    {"split", request.split()}, call));
  ASSIGN_OR_RETURN(
      const FeatureTable features,
      ReadFeatures(owners, {"graph_features", request.graph_features()}, call));
  ASSIGN_OR_RETURN(
      const Trained trained,
      TrainOnGraphs(graphs, features, targets, options, call.context()));
  v1::TrainGraphClassifierResponse response;
  if (trained.test) {
    response.set_test_accuracy(trained.test->accuracy);
    response.set_test_micro_f1(trained.test->micro_f1);
    response.set_test_micro_precision(trained.test->micro_precision);
    response.set_test_micro_recall(trained.test->micro_recall);
    response.set_test_macro_f1(trained.test->macro_f1);
  }
  if (trained.validation) {
    response.set_validation_accuracy(trained.validation->accuracy);
    response.set_validation_micro_f1(trained.validation->micro_f1);
  }
  RETURN_IF_ERROR(
      WriteTraining(trained.model, trained.history, call, response));
  ASSIGN_OR_RETURN(*response.mutable_names(), WriteNodeIds(owners, call));
  RETURN_IF_ERROR(
      WritePredictions(targets.outputs, trained.read, call, response));
  ASSIGN_OR_RETURN(*response.mutable_split(), WriteSplit(targets, call));
  return response;
}

absl::StatusOr<v1::TrainLinkPredictorResponse> RunTrainLinkPredictor(
    const v1::TrainLinkPredictorRequest& request, Call& call) {
  LinkOptions options;
  ReadCommon(request, options.network, options.fit, call);
  call.Read("dimensions", request.has_dimensions(), request.dimensions(),
            options.dimensions);
  call.Read("validation_share", request.has_validation_share(),
            request.validation_share(), options.validation_share);
  call.Read("test_share", request.has_test_share(), request.test_share(),
            options.test_share);
  NodeExamples data;
  RETURN_IF_ERROR(data.Read(request.graph(), request.features(),
                            request.sparse_features(), {}, call));
  ASSIGN_OR_RETURN(
      const TrainedLinks trained,
      TrainOnLinks(data.graph(), data.features(), options, call.context()));
  v1::TrainLinkPredictorResponse response;
  if (trained.test) {
    response.set_test_auc(trained.test->auc);
    response.set_test_average_precision(trained.test->average_precision);
    std::vector<int32_t> rows;
    for (const Link& pair : trained.test_pairs)
      rows.insert(rows.end(), pair.begin(), pair.end());
    ASSIGN_OR_RETURN(*response.mutable_test_pairs(),
                     call.Write<int32_t>(rows, 2));
  }
  if (trained.validation) response.set_validation_auc(trained.validation->auc);
  RETURN_IF_ERROR(
      WriteTraining(trained.model, trained.history, call, response));
  ASSIGN_OR_RETURN(*response.mutable_nodes(), WriteNodeIds(data.graph(), call));
  ASSIGN_OR_RETURN(*response.mutable_embedding(),
                   call.Write(trained.embedding));
  return response;
}

absl::StatusOr<std::vector<Link>> ReadPairs(const Graph& graph,
                                            const v1::Array& array,
                                            Call& call) {
  ASSIGN_OR_RETURN(const Labels ends,
                   call.ReadLabels("pairs", array, {.columns = 2}));
  absl::flat_hash_map<std::string, uint32_t> places(graph.size());
  for (uint32_t i = 0; i < graph.size(); ++i) places.emplace(graph.id(i), i);
  std::vector<Link> links(ends.of_row.size() / 2);
  for (size_t end = 0; end < ends.of_row.size(); ++end) {
    const std::string& id = ends.names[ends.of_row[end]];
    const auto found = places.find(id);
    if (found == places.end())
      return Invalid("pairs: row ", end / 2, " has \"", id,
                     "\", which is no node of graph");
    links[end / 2][end % 2] = found->second;
  }
  return links;
}

absl::StatusOr<v1::PredictResponse> PredictLinks(
    const Model& model, const NodeExamples& data,
    const v1::PredictRequest& request, int top, Call& call) {
  ASSIGN_OR_RETURN(
      const Matrix<float> z,
      EmbedNodes(model, data.graph(), data.features(), call.context()));
  ASSIGN_OR_RETURN(
      const std::vector<Link> links,
      request.has_pairs()
          ? ReadPairs(data.graph(), request.pairs(), call)
          : MissingLinks(model, data.graph(), z, top, call.context()));
  std::vector<uint32_t> ends;
  std::vector<double> scores;
  for (const Link& link : links) {
    ends.insert(ends.end(), link.begin(), link.end());
    scores.push_back(LinkChance(model, z, link));
  }
  v1::PredictResponse response;
  ASSIGN_OR_RETURN(*response.mutable_pairs(),
                   WritePairs(data.graph(), ends, call));
  ASSIGN_OR_RETURN(*response.mutable_predictions(), call.Write<double>(scores));
  return response;
}

absl::StatusOr<v1::PredictResponse> RunPredict(
    const v1::PredictRequest& request, Call& call) {
  int top = 100;
  call.Read("top", request.has_top(), request.top(), top);
  ASSIGN_OR_RETURN(const Model model, ReadModel(request.model(), call));
  if (request.has_pairs() && model.task != Task::kLinks)
    return Invalid("pairs: needs a model from TrainLinkPredictor");
  if (model.task == Task::kGraphs
          ? request.has_graph() || request.has_features()
          : !request.graphs().empty() || request.has_graph_features())
    return Invalid("model: takes ", model.task == Task::kGraphs
                                        ? "graphs and graph_features"
                                        : "graph and features");
  v1::PredictResponse response;
  if (model.task == Task::kGraphs) {
    ASSIGN_OR_RETURN(const std::vector<LabelledGraph> graphs,
                     ReadLabelledGraphs(request.graphs(), call));
    const RowOwners owners(request.graphs());
    ASSIGN_OR_RETURN(
        const FeatureTable features,
        ReadFeatures(owners, {"graph_features", request.graph_features()},
                     call));
    ASSIGN_OR_RETURN(const Matrix<float> read,
                     PredictGraphs(model, graphs, features, call.context()));
    ASSIGN_OR_RETURN(*response.mutable_names(), WriteNodeIds(owners, call));
    RETURN_IF_ERROR(WritePredictions(model.outputs, read, call, response));
    return response;
  }
  NodeExamples data;
  RETURN_IF_ERROR(data.Read(request.graph(), request.features(),
                            request.sparse_features(), {}, call));
  if (model.task == Task::kLinks)
    return PredictLinks(model, data, request, top, call);
  ASSIGN_OR_RETURN(
      const NodeOutput output,
      PredictNodes(model, data.graph(), data.features(), call.context()));
  ASSIGN_OR_RETURN(*response.mutable_nodes(), WriteNodeIds(data.graph(), call));
  RETURN_IF_ERROR(WritePredictions(model.outputs, output.read, call, response));
  if (output.attention) {
    ASSIGN_OR_RETURN(*response.mutable_attention(),
                     WriteAttention(data.graph(), *output.attention, call));
  }
  return response;
}

// Tensors and their gradients, and weights with those of Adam. `settings` is a
// request or a model. An option out of range counts as small.
template <typename Settings>
double NetworkBytes(const Settings& settings, double nodes, double inputs,
                    double outputs) {
  const auto within = [](int value, int usual, int most) {
    return value < 1 || value > most ? usual : value;
  };
  const double hidden = PaddedWidth(within(settings.hidden(), 48, 4096));
  const double layers = within(settings.layers(), 2, 128);
  double terms = 3;
  if constexpr (requires { settings.order(); })
    terms = within(settings.order(), 2, 32) + 1;
  double reads = 1;
  if constexpr (requires { settings.links(); })
    reads = settings.links() == v1::LINKS_DENSE ? layers : 1;
  const double anchors =
      settings.architecture() == v1::ARCHITECTURE_STRUCTURAL ? 128 : 0;
  const double width = layers * hidden + outputs + 8;
  return 8 * nodes * ((terms + 1) * width + anchors * (2 * hidden + 8)) +
         48 * terms * hidden * (inputs + reads * width);
}

template <typename Request, typename Settings>
double NodeBytes(const Request& request, const Settings& settings,
                 double outputs, Call& call) {
  const Call::Size dense = call.SizeOf(request.features());
  const v1::SparseTable& sparse = request.sparse_features();
  const double nodes = std::max({MostNodes(request.graph(), call), dense.rows,
                                 call.SizeOf(sparse.counts()).rows});
  const double columns = std::max<double>(dense.columns, sparse.width());
  return 1.5 * GraphBytes(request.graph(), call) + 20 * dense.cells() +
         64 * call.SizeOf(sparse.values()).rows + 100 * columns +
         NetworkBytes(settings, nodes, columns > 0 ? columns : nodes, outputs);
}

template <typename Request, typename Settings>
double CollectionBytes(const Request& request, const Settings& settings,
                       double batch, Call& call) {
  double bytes = 20 * call.SizeOf(request.graph_features()).cells();
  double nodes = 0;
  double largest = 0;
  for (const v1::Graph& graph : request.graphs()) {
    const double own = MostNodes(graph, call);
    nodes += own;
    largest = std::max(largest, own);
    bytes += 3 * GraphBytes(graph, call);
  }
  return bytes + NetworkBytes(settings,
                              std::min(nodes, std::max(batch, 64.0) * largest),
                              nodes / 4, 64);
}

double TrainNodeClassifierMemory(const v1::TrainNodeClassifierRequest& request,
                                 Call& call) {
  return NodeBytes(request, request, 64, call);
}

double TrainGraphClassifierMemory(
    const v1::TrainGraphClassifierRequest& request, Call& call) {
  return CollectionBytes(request, request, request.batch_size(), call);
}

double TrainLinkPredictorMemory(const v1::TrainLinkPredictorRequest& request,
                                Call& call) {
  return NodeBytes(request, request,
                   2 * std::clamp(request.dimensions(), 16, 4096), call);
}

double PredictMemory(const v1::PredictRequest& request, Call& call) {
  const v1::TrainedModel& model = request.model();
  const double outputs =
      model.classes_size() + std::clamp(model.dimensions(), 0, 4096);
  return 16 * call.SizeOf(model.weights()).rows +
         100 * call.SizeOf(request.pairs()).rows +
         (NodeBytes(request, model, outputs, call) +
          CollectionBytes(request, model, 0, call)) /
             2;
}

}  // namespace

std::vector<Method> TrainingMethods() {
  const std::string ring =
      "{ edges { shape: [8, 2] integers: [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, "
      "6, 7, 7, 0] } }";
  const std::string edge = "{ edges { shape: [1, 2] integers: [0, 1] } }";
  return {MakeMethod(RunTrainNodeClassifier, TrainNodeClassifierMemory,
                     "graph " + ring +
                         "labels { integers: [0, 0, 0, 0, 1, 1, 1, 1] }"),
          MakeMethod(RunTrainGraphClassifier, TrainGraphClassifierMemory,
                     "graphs " + ring + "graphs " + edge +
                         "labels { integers: [0, 1] }"),
          MakeMethod(RunTrainLinkPredictor, TrainLinkPredictorMemory,
                     "graph " + ring),
          MakeMethod(
              RunPredict, PredictMemory,
              "graph " + edge +
                  "features { values: [1, 2] }"
                  "model { format: 1 classes: ['a', 'b'] layers: 1 hidden: 1 "
                  "order: 1"
                  " feature_shifts { values: 0 } feature_scales { values: 1 }"
                  " weights { values: [1, -1, 0, 0] } }")};
}

}  // namespace graphinfo
