#include "server/methods/trained_models.h"

#include "core/base/checks.h"

namespace graphinfo {
namespace {

constexpr uint32_t kFormat = 1;

template <typename Wire, typename T>
Wire WireOf(T value) {
  return static_cast<Wire>(static_cast<int>(value) + 1);
}

template <typename T>
T CoreOf(int wire) {
  return static_cast<T>(std::max(wire, 1) - 1);
}

absl::StatusOr<std::vector<double>> ReadAny(const char* field,
                                            const v1::Array& array,
                                            Call& call) {
  if (&array == &v1::Array::default_instance()) return std::vector<double>();
  ASSIGN_OR_RETURN(const std::span<const double> values,
                   call.ReadFinite(field, array));
  return std::vector(values.begin(), values.end());
}

absl::Status Check(const Model& model) {
  RETURN_IF_ERROR(model.network.Check());
  if (model.task == Task::kLinks)
    RETURN_IF_ERROR(CheckBetween("dimensions", model.dimensions, 1, 4096));
  RETURN_IF_ERROR(CheckBetween("opposed_dimensions", model.opposed_dimensions,
                               0, std::max(0, model.dimensions)));
  if (model.task != Task::kLinks && model.outputs.size() == 0)
    return Invalid("has no classes");
  if (model.scaling.shifts.size() != model.scaling.scales.size())
    return Invalid("feature_shifts and feature_scales differ in length");
  if (model.task == Task::kGraphs &&
      (model.scaling.row_norm != 0 || model.network.directed))
    return Invalid("a model of graphs has no row_norm, and is not directed");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::TrainedModel> WriteModel(const Model& model, Call& call) {
  v1::TrainedModel stored;
  stored.set_format(kFormat);
  stored.set_task(WireOf<v1::ModelTask>(model.task));
  stored.set_target(WireOf<v1::TargetKind>(model.outputs.kind));
  stored.mutable_classes()->Assign(model.outputs.classes.begin(),
                                   model.outputs.classes.end());
  stored.set_architecture(WireOf<v1::Architecture>(model.network.architecture));
  stored.set_layers(model.network.layers);
  stored.set_hidden(model.network.hidden);
  stored.set_order(model.network.order);
  stored.set_links(WireOf<v1::Links>(model.network.links));
  stored.set_dimensions(model.dimensions);
  if (model.task == Task::kLinks)
    stored.set_opposed_dimensions(model.opposed_dimensions);
  stored.set_strength_shift(model.strength_shift);
  stored.set_strength_scale(model.strength_scale);
  stored.set_radius(model.radius);
  stored.set_pooling(WireOf<v1::Pooling>(model.pooling));
  stored.set_seed(model.seed);
  stored.set_directed(model.network.directed);
  stored.set_gain(model.gain);
  stored.set_target_shift(model.outputs.shift);
  stored.set_target_scale(model.outputs.scale);
  stored.set_row_norm(model.scaling.row_norm);
  stored.mutable_feature_names()->Assign(model.scaling.names.begin(),
                                         model.scaling.names.end());
  if (!model.scaling.scales.empty()) {
    ASSIGN_OR_RETURN(*stored.mutable_feature_shifts(),
                     call.Write<double>(model.scaling.shifts));
    ASSIGN_OR_RETURN(*stored.mutable_feature_scales(),
                     call.Write<double>(model.scaling.scales));
  }
  if (model.vocabulary.size() > 0) {
    ASSIGN_OR_RETURN(*stored.mutable_vocabulary(),
                     call.Write<double>(model.vocabulary.keys()));
  }
  ASSIGN_OR_RETURN(*stored.mutable_weights(), call.Write<float>(model.weights));
  return stored;
}

absl::StatusOr<Model> ReadModel(const v1::TrainedModel& stored, Call& call) {
  if (stored.format() == 0)
    return Invalid("model: is missing, or has no format");
  if (stored.format() > kFormat)
    return Invalid("model: is in format ", stored.format(),
                   ", and this release reads up to ", kFormat,
                   "; upgrade graphinfo");
  Model model{CoreOf<Task>(stored.task()),
              {CoreOf<Architecture>(stored.architecture()), stored.layers(),
               stored.hidden(), stored.order(), CoreOf<Links>(stored.links()),
               stored.directed()},
              {CoreOf<TargetKind>(stored.target()),
               {stored.classes().begin(), stored.classes().end()},
               stored.target_shift(),
               stored.target_scale()},
              stored.dimensions(),
              stored.radius(),
              CoreOf<Pooling>(stored.pooling()),
              stored.gain(),
              stored.seed(),
              {{},
               {},
               stored.row_norm(),
               {stored.feature_names().begin(), stored.feature_names().end()}}};
  ASSIGN_OR_RETURN(
      model.scaling.shifts,
      ReadAny("model.feature_shifts", stored.feature_shifts(), call));
  ASSIGN_OR_RETURN(
      model.scaling.scales,
      ReadAny("model.feature_scales", stored.feature_scales(), call));
  ASSIGN_OR_RETURN(std::vector<double> keys,
                   ReadAny("model.vocabulary", stored.vocabulary(), call));
  model.vocabulary = Vocabulary(std::move(keys));
  ASSIGN_OR_RETURN(const std::span<const double> weights,
                   call.ReadFinite("model.weights", stored.weights()));
  model.weights.assign(weights.begin(), weights.end());
  model.opposed_dimensions = stored.opposed_dimensions();
  model.strength_shift = stored.strength_shift();
  model.strength_scale = stored.strength_scale();
  RETURN_IF_ERROR(At("model", Check(model)));
  return model;
}

}  // namespace graphinfo
