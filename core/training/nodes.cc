#include "core/training/nodes.h"

#include <algorithm>
#include <cmath>

#include "core/training/node_network.h"

namespace graphinfo {
namespace {

class NodeLesson : public Lesson {
 public:
  NodeLesson(const NodeNetwork& network, const Targets& targets,
             const Context& context)
      : network_(network),
        first_hop_(network.FirstHop(context)),
        targets_(targets) {}

  double Train(size_t /*batch*/, size_t /*part*/, Tape& tape,
               Parameters& parameters) override {
    return targets_.Teach(*network_.Run(tape, parameters, first_hop_), train_,
                          train_);
  }

  std::optional<Validation> Validate(Tape& tape,
                                     Parameters& parameters) override {
    if (validation_.empty()) return std::nullopt;
    const Tensor& last = *network_.Evaluate(tape, parameters, first_hop_);
    return targets_.Validate(targets_.outputs.Read(last, validation_),
                             validation_);
  }

 private:
  const NodeNetwork& network_;
  Tensor first_hop_;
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

// Looks for a column that is the labels, as when both come from one table.
void WarnOfLeak(const FeatureTable& table, const Targets& targets,
                Context& context) {
  const size_t classes = targets.outputs.classes.size();
  if (table.columns * classes > 1'000'000 ||
      std::cmp_less(std::ranges::count(targets.known, true), 30 + 2 * classes))
    return;
  std::vector<uint32_t> suspects = FirstRows(table.columns);
  std::vector<double> of_class(table.columns * classes, NAN);
  std::vector<uint32_t> columns(table.columns);
  std::vector<double> values(table.columns);
  std::vector<double> row(table.columns);
  for (size_t i = 0; i < table.rows && !suspects.empty(); ++i) {
    if (!targets.known[i]) continue;
    for (const uint32_t j : suspects) row[j] = 0;
    for (size_t k = table.read(i, columns.data(), values.data()); k-- > 0;)
      row[columns[k]] = values[k];
    const double label = targets.values(i, 0);
    std::erase_if(suspects, [&](uint32_t j) {
      if (classes == 0) return row[j] != label;
      const std::span codes(&of_class[j * classes], classes);
      double& code = codes[static_cast<size_t>(label)];
      if (std::isnan(code) && std::ranges::count(codes, row[j]) == 0)
        code = row[j];
      return code != row[j];
    });
  }
  if (suspects.empty()) return;
  context.Warn(
      "labels_in_features",
      absl::StrCat("features: column ",
                   table.names.empty() ? std::to_string(suspects[0])
                                       : table.names[suspects[0]],
                   " gives away every label, which flatters the scores"));
}

void WarnOfOneClass(const Trained& trained, Context& context) {
  const Matrix<float>& read = trained.read;
  if (trained.model.outputs.kind != TargetKind::kClass) return;
  const auto best = [&](size_t i) {
    return std::max_element(read.row(i), read.row(i + 1)) - read.row(i);
  };
  for (size_t i = 1; i < read.rows(); ++i) {
    if (best(i) != best(0)) return;
  }
  context.Warn(
      "one_class",
      absl::StrCat(
          "every node is predicted to be \"",
          trained.model.outputs.classes[best(0)],
          "\"; if a node's own features matter, try the architecture chebnet"));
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
  WarnOfLeak(features, targets, context);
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
  NodeLesson lesson(network, targets, context);
  ASSIGN_OR_RETURN(Fitted fitted, Fit(lesson, fit, context));
  model.weights = std::move(fitted.weights);
  ASSIGN_OR_RETURN(NodeOutput output, Apply(model, network, context));
  TrainedNodes trained{
      {std::move(model), std::move(fitted), std::move(output.read)},
      std::move(output.attention)};
  ScoreHeldOut(targets, trained);
  WarnOfOneClass(trained, context);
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
