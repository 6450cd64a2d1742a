#include "core/training/node_network.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace graphinfo {

absl::Status NodeNetwork::Adapt(const Graph& graph,
                                const FeatureTable& features, Model& model,
                                const Context& context) {
  RETURN_IF_ERROR(model.network.Check());
  model.network.directed = graph.directed();
  ASSIGN_OR_RETURN(model.scaling,
                   FeatureScaling::Of(
                       features, model.task == Task::kLinks ? 2 : 1, context));
  if (features.columns == 0 &&
      model.network.architecture != Architecture::kStructural)
    model.vocabulary = Vocabulary::OfNodes(graph);
  return absl::OkStatus();
}

absl::StatusOr<NodeNetwork> NodeNetwork::Of(
    const Model& model, const Graph& graph,
    const SparseMatrix<float>& adjacency, const FeatureTable& features,
    Context& context) {
  if (graph.directed() && !model.network.directed)
    return Invalid(graph.name(),
                   ": is directed, but the model is not; set "
                   "directed to false to ignore the ways");
  NodeNetwork network;
  network.model_ = &model;
  network.ways_ = WaysOf(adjacency, model.network);
  // Loops would damp the pattern of two sides, which changes sign at each hop.
  SparseMatrix<float>& shift = network.ways_[0];
  for (size_t i = 0; model.opposed_dimensions > 0 && i < shift.rows(); ++i) {
    for (size_t k = shift.starts[i]; k < shift.starts[i + 1]; ++k)
      shift.values[k] *= shift.indices[k] == i ? -1 : 1;
  }
  ASSIGN_OR_RETURN(network.features_,
                   Features::Of("features", features, model.scaling, context));
  if (model.network.architecture == Architecture::kStructural) {
    RETURN_IF_ERROR(network.CountTwoHops(context));
  } else if (features.columns == 0) {
    network.features_ = Features(graph, model.vocabulary);
    const size_t known = network.features_.input().sparse->starts.back();
    if (known == 0)
      return Invalid(graph.name(),
                     ": has none of the nodes of the training graph, "
                     "and a model without features knows only their ids");
    if (known < graph.size())
      context.Warn("new_nodes",
                   absl::StrCat(graph.name(), ": ", graph.size() - known,
                                " nodes were not in training, and are known "
                                "only by their neighbours"));
  }
  return network;
}

absl::Status NodeNetwork::CountTwoHops(const Context& context) {
  constexpr size_t kMostAnchors = 128;
  const SparseMatrix<float>& shift = ways_[0];
  const size_t n = shift.rows();
  const std::vector<uint32_t> anchors =
      RandomStream(model_->seed, "anchors")
          .Choose(std::min(n, kMostAnchors), n);
  const size_t count = anchors.size();
  auto counts = Matrix<float>::Zeros(n, count);
  Matrix<float> half(n, count);
  for (size_t q = 0; q < count; ++q)
    counts(anchors[q], q) = static_cast<float>(n);
  RETURN_IF_ERROR(
      Multiply(ways_.back(), counts.row(0), count, half.row(0), context));
  RETURN_IF_ERROR(Multiply(shift, half.row(0), count, counts.row(0), context));
  // A walk back to its start would set the anchors apart from other nodes.
  for (size_t q = 0; q < count; ++q) counts(anchors[q], q) = 1;
  two_hops_ = Tensor(n * count, 1);
  RowBuilder means;
  double squares = 0;
  for (size_t cell = 0; cell < n * count; ++cell) {
    const double excess = counts.values()[cell] - 1;
    squares += excess * excess;
    two_hops_.row(cell)[0] = static_cast<float>(model_->gain * excess);
    means.Add(cell, 1 / static_cast<float>(count));
    if ((cell + 1) % count == 0) means.EndRow();
  }
  means_ = means.Build();
  spread_ = std::sqrt(squares / static_cast<double>(n * count)) + 1e-6;
  return absl::OkStatus();
}

Tensor NodeNetwork::FirstHop(const Context& context) const {
  const Tensor* x = features_.input().constant;
  if (x == nullptr || x->columns() == 0 || !model_->network.HasFixedFirstHop())
    return {};
  Tensor hopped(x->rows(), x->columns());
  Multiply(ways_[0], x->row(), x->width(), hopped.row(), context).IgnoreError();
  return hopped;
}

Tensor* NodeNetwork::Run(Tape& tape, Parameters& parameters,
                         const Tensor& first_hop) const {
  const StackOptions& options = model_->network;
  Stack network(options, tape, parameters);
  std::vector<Input> inputs;
  if (features_.columns() > 0) inputs.push_back(features_.input());
  if (first_hop.rows() > 0) inputs[0].hopped = &first_hop;
  if (options.architecture == Architecture::kStructural) {
    Tensor* each = network.Affine(std::array{Input{.constant = &two_hops_}},
                                  options.hidden, true);
    each = network.Affine(std::array{Input{each}}, options.hidden, true);
    inputs.push_back({tape.Propagate(means_, nullptr, each)});
  }
  return network.Run(ways_, std::move(inputs),
                     model_->task == Task::kLinks ? model_->dimensions
                                                  : model_->outputs.size());
}

Tensor* NodeNetwork::Evaluate(Tape& tape, Parameters& parameters,
                              const Tensor& first_hop) const {
  tape.Begin(false);
  parameters.Rewind();
  return Run(tape, parameters, first_hop);
}

}  // namespace graphinfo
