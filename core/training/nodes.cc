#include "core/training/nodes.h"

#include <algorithm>

#include "core/training/node_network.h"

namespace graphinfo {
namespace {

class NodeLesson : public Lesson {
 public:
  NodeLesson(const NodeNetwork& network, const Targets& targets)
      : network_(network), targets_(targets) {}

  double Train(size_t /*batch*/, size_t /*part*/, Tape& tape,
               Parameters& parameters) override {
    return targets_.Teach(*network_.Run(tape, parameters), train_, train_);
  }

  std::optional<Validation> Validate(Tape& tape,
                                     Parameters& parameters) override {
    if (validation_.empty()) return std::nullopt;
    const Tensor& last = *network_.Evaluate(tape, parameters);
    return targets_.Validate(targets_.outputs.Read(last, validation_),
                             validation_);
  }

 private:
  const NodeNetwork& network_;
  const Targets& targets_;
  std::vector<uint32_t> train_ = targets_.Items(Role::kTrain);
  std::vector<uint32_t> validation_ = targets_.Items(Role::kValidation);
};

absl::StatusOr<NodeOutput> Apply(const Model& model, const NodeNetwork& network,
                                 const Context& context) {
  Parameters parameters(model.weights);
  Tape tape(0, context);
  const Tensor& last = *network.Evaluate(tape, parameters);
  RETURN_IF_ERROR(CheckPass(parameters, {last.row(), last.size()}, context));
  NodeOutput output{model.outputs.Read(last, FirstRows(last.rows()))};
  if (tape.attention() != nullptr) output.attention = tape.attention()->Copy();
  return output;
}

}  // namespace

NodeDefaults::NodeDefaults(Architecture architecture, const Outputs& outputs,
                           size_t features)
    : network{architecture} {
  // Dropping one of a few features, or a unit under a number, loses too much.
  constexpr size_t kManyFeatures = 100;
  const bool classes = outputs.kind == TargetKind::kClass;
  const bool structural = architecture == Architecture::kStructural;
  network.hidden = static_cast<int>(
      std::clamp<size_t>(PaddedWidth(2 * outputs.size()),
                         architecture == Architecture::kAgnn ? 32 : 16, 256));
  network.dropout = classes && !structural ? 0.5 : 0;
  network.input_dropout = features >= kManyFeatures ? network.dropout : 0;
  if (structural) network.order = 1;
  if (architecture == Architecture::kSgc) {
    fit.learning_rate = 0.2;
    fit.weight_decay = 5e-6;
  }
}

absl::StatusOr<TrainedNodes> TrainOnNodes(
    const Graph& graph, const FeatureTable& features, Targets& targets,
    const StackOptions& options, const FitOptions& fit, Context& context) {
  if (options.architecture > Architecture::kStructural)
    return Invalid("architecture: gae and vgae are for predicting links");
  RETURN_IF_ERROR(fit.Check());
  RETURN_IF_ERROR(targets.Split(0.2, {}, fit.seed, context));
  Model model{.network = options, .outputs = targets.outputs, .seed = fit.seed};
  RETURN_IF_ERROR(NodeNetwork::Adapt(graph, features, model, context));
  NodeNetwork network;
  {
    ASSIGN_OR_RETURN(const SparseMatrix<float> adjacency,
                     AdjacencyOf(graph, context));
    ASSIGN_OR_RETURN(
        network, NodeNetwork::Of(model, graph, adjacency, features, context));
    if (options.architecture == Architecture::kStructural) {
      model.gain = 1 / network.spread();
      ASSIGN_OR_RETURN(
          network, NodeNetwork::Of(model, graph, adjacency, features, context));
    }
  }
  NodeLesson lesson(network, targets);
  ASSIGN_OR_RETURN(Fitted fitted, Fit(lesson, fit, context));
  model.weights = std::move(fitted.weights);
  ASSIGN_OR_RETURN(NodeOutput output, Apply(model, network, context));
  TrainedNodes trained{
      {std::move(model), std::move(fitted), std::move(output.read)},
      std::move(output.attention)};
  ScoreHeldOut(targets, trained);
  return trained;
}

absl::StatusOr<NodeOutput> PredictNodes(const Model& model, const Graph& graph,
                                        const FeatureTable& features,
                                        Context& context) {
  ASSIGN_OR_RETURN(const SparseMatrix<float> adjacency,
                   AdjacencyOf(graph, context));
  ASSIGN_OR_RETURN(const NodeNetwork network,
                   NodeNetwork::Of(model, graph, adjacency, features, context));
  return Apply(model, network, context);
}

}  // namespace graphinfo
