#include "core/training/graphs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/base/checks.h"

namespace graphinfo {
namespace {

absl::StatusOr<std::vector<Molecule>> MoleculesOf(
    std::span<const LabelledGraph> graphs, const Model& model,
    const Context& context) {
  if (graphs.empty()) return Invalid("graphs: is missing");
  const Architecture architecture = model.network.architecture;
  if (architecture != Architecture::kGcn &&
      architecture != Architecture::kChebNet &&
      architecture != Architecture::kTagcn)
    return Invalid(
        "architecture: must be gcn, chebnet or tagcn for whole graphs");
  RETURN_IF_ERROR(model.network.Check());
  RETURN_IF_ERROR(CheckBetween("radius", model.radius, 0, 8));
  std::vector<Molecule> molecules(graphs.size());
  RETURN_IF_ERROR(context.ParallelTry(graphs.size(), [&](size_t g) {
    ASSIGN_OR_RETURN(molecules[g], Molecule::Of(graphs[g], model, context));
    return absl::OkStatus();
  }));
  return molecules;
}

// The shifts are blind to the scale of a graph's weights, so the nodes carry
// it.
void StandardiseStrengths(std::span<const Molecule> molecules,
                          std::span<const uint32_t> items, Model& model) {
  double count = 0;
  double squares = 0;
  for (const uint32_t item : items) {
    for (const double strength : molecules[item].strengths) {
      if (!std::isfinite(strength)) continue;
      const double gap = strength - model.strength_shift;
      model.strength_shift += gap / ++count;
      squares += gap * (strength - model.strength_shift);
    }
  }
  if (squares > 1e-12 * count)
    model.strength_scale = std::sqrt(count / squares);
}

// Returns the share of the nodes whose own kind is not known.
absl::StatusOr<double> LookUp(const Model& model, std::span<Molecule> molecules,
                              const Context& context) {
  constexpr double kFar = 5;
  const Vocabulary& vocabulary = model.vocabulary;
  absl::flat_hash_map<double, uint32_t> rows(vocabulary.size());
  for (const double key : vocabulary.keys()) rows.emplace(key, rows.size());
  double nodes = 0;
  double unknown = 0;
  double far = 0;
  RETURN_IF_ERROR(context.SerialEach(molecules.size(), 1024, [&](size_t g) {
    const Matrix<double>& colours = molecules[g].colours;
    RowBuilder words;
    for (size_t i = 0; i < colours.rows(); ++i, ++nodes) {
      for (size_t radius = 0; radius < colours.columns(); ++radius) {
        const auto found = rows.find(colours(i, radius));
        if (found != rows.end()) words.Add(found->second, 1);
        if (found == rows.end() && radius == 0) ++unknown;
      }
      const double strength =
          model.strength_scale *
          (molecules[g].strengths[i] - model.strength_shift);
      if (model.strength_scale > 0 && std::isfinite(strength))
        words.Add(rows.size(),
                  static_cast<float>(std::clamp(strength, -kFar, kFar)));
      far += std::abs(strength) > 2 * kFar ? 1 : 0;
      words.EndRow();
    }
    molecules[g].words = words.Build();
  }));
  if (2 * far > nodes)
    return Invalid(
        "graphs: the weights are mostly far from any in training; are they in "
        "the same unit?");
  return unknown / nodes;
}

// A colour of one or two graphs would only let the network learn those by
// heart.
Vocabulary CommonColours(std::span<const Molecule> molecules,
                         std::span<const uint32_t> items) {
  constexpr int kLeastGraphs = 2;
  struct Seen {
    int graphs = 0;
    const Molecule* last = nullptr;
  };
  absl::flat_hash_map<double, Seen> seen;
  std::vector<double> keys;
  for (const uint32_t item : items) {
    const Matrix<double>& colours = molecules[item].colours;
    for (size_t at = 0; const double colour : colours.values()) {
      const int least = at++ % colours.columns() == 0 ? 1 : kLeastGraphs;
      Seen& own = seen[colour];
      if (std::exchange(own.last, &molecules[item]) != &molecules[item] &&
          ++own.graphs == least)
        keys.push_back(colour);
    }
  }
  return Vocabulary(std::move(keys));
}

void WarnOfCopies(std::span<const uint64_t> digests, const Targets& targets,
                  Context& context) {
  absl::flat_hash_set<uint64_t> taught;
  for (const uint32_t item : targets.Items(Role::kTrain))
    taught.insert(digests[item]);
  const std::vector<uint32_t> test = targets.Items(Role::kTest);
  const auto copies = std::ranges::count_if(
      test, [&](uint32_t item) { return taught.contains(digests[item]); });
  if (copies > 0)
    context.Warn(
        "shared_graphs",
        absl::StrCat(
            "split: ", copies, " of the ", test.size(),
            " test graphs are also in train, which flatters the scores"));
}

class Examples {
 public:
  Examples(const Model& model, std::span<const Molecule> molecules,
           const Features& features)
      : model_(model), molecules_(molecules), features_(features) {}

  Batch BatchOf(std::span<const uint32_t> items) const {
    return {molecules_, features_, items, model_};
  }

  Matrix<float> Read(std::span<const uint32_t> items, Tape& tape,
                     Parameters& parameters) const {
    constexpr size_t kBatch = 64;
    Matrix<float> read(items.size(), model_.outputs.size());
    for (size_t first = 0; first < items.size() && !tape.context().stopped();
         first += kBatch) {
      const auto some =
          items.subspan(first, std::min(kBatch, items.size() - first));
      const Batch batch = BatchOf(some);
      tape.Begin(false);
      parameters.Rewind();
      std::ranges::copy(model_.outputs
                            .Read(*batch.Run(model_, tape, parameters),
                                  FirstRows(some.size()))
                            .values(),
                        read.row(first));
    }
    return read;
  }

  absl::StatusOr<Matrix<float>> ReadAll(const Context& context) const {
    Parameters parameters(model_.weights);
    Tape tape(0, context);
    Matrix<float> read = Read(FirstRows(molecules_.size()), tape, parameters);
    RETURN_IF_ERROR(CheckPass(parameters, read.values(), context));
    return read;
  }

 private:
  const Model& model_;
  std::span<const Molecule> molecules_;
  const Features& features_;
};

class GraphLesson : public Lesson {
 public:
  GraphLesson(const Model& model, const Examples& examples,
              const Targets& targets, size_t batch_size)
      : model_(model),
        examples_(examples),
        targets_(targets),
        batches_((train_.size() + batch_size - 1) / batch_size),
        random_(model.seed, "batches") {}

  size_t Batches() override {
    random_.Shuffle<uint32_t>(train_);
    return batches_;
  }

  size_t Parts() const override {
    return train_.size() >= 2 * batches_ ? 2 : 1;
  }

  // Batches are of one size, since a small last one would take a wild step.
  double Train(size_t batch, size_t part, Tape& tape,
               Parameters& parameters) override {
    const auto start = [&](size_t own) {
      return (batch * Parts() + own) * train_.size() / (batches_ * Parts());
    };
    const std::span items(&train_[start(part)], start(part + 1) - start(part));
    const Batch& own = parts_[part].emplace(examples_.BatchOf(items));
    return targets_.Teach(*own.Run(model_, tape, parameters),
                          FirstRows(items.size()), items);
  }

  std::optional<Validation> Validate(Tape& tape,
                                     Parameters& parameters) override {
    if (validation_.empty()) return std::nullopt;
    return targets_.Validate(examples_.Read(validation_, tape, parameters),
                             validation_);
  }

 private:
  const Model& model_;
  const Examples& examples_;
  const Targets& targets_;
  std::vector<uint32_t> train_ = targets_.Items(Role::kTrain);
  std::vector<uint32_t> validation_ = targets_.Items(Role::kValidation);
  size_t batches_;
  RandomStream random_;
  std::array<std::optional<Batch>, 2> parts_;
};

}  // namespace

absl::StatusOr<Trained> TrainOnGraphs(std::span<const LabelledGraph> graphs,
                                      const FeatureTable& table,
                                      Targets& targets,
                                      const GraphClassifierOptions& options,
                                      Context& context) {
  RETURN_IF_ERROR(CheckBetween("batch_size", options.batch_size, 1, 1'000'000));
  Model model{.task = Task::kGraphs,
              .network = options.network,
              .radius = options.radius,
              .pooling = options.pooling,
              .seed = options.fit.seed};
  ASSIGN_OR_RETURN(std::vector<Molecule> molecules,
                   MoleculesOf(graphs, model, context));
  std::vector<uint64_t> digests;
  digests.reserve(molecules.size());
  for (const Molecule& molecule : molecules) digests.push_back(molecule.digest);
  RETURN_IF_ERROR(targets.Split(0.1, digests, options.fit.seed, context));
  WarnOfCopies(digests, targets, context);
  model.outputs = targets.outputs;
  const std::vector<uint32_t> train = targets.Items(Role::kTrain);
  double nodes = 0;
  for (const uint32_t item : train)
    nodes += static_cast<double>(molecules[item].shifts.back().rows());
  model.vocabulary = CommonColours(molecules, train);
  // Sums over large graphs would start the logits far out.
  model.gain = std::min(1.0, 25 * static_cast<double>(train.size()) / nodes);
  StandardiseStrengths(molecules, train, model);
  RETURN_IF_ERROR(LookUp(model, molecules, context).status());
  ASSIGN_OR_RETURN(model.scaling, FeatureScaling::Of(table, 0, context, train));
  ASSIGN_OR_RETURN(
      const Features features,
      Features::Of("graph_features", table, model.scaling, context));
  const Examples examples(model, molecules, features);
  GraphLesson lesson(model, examples, targets, options.batch_size);
  ASSIGN_OR_RETURN(Fitted fitted, Fit(lesson, options.fit, context));
  model.weights = std::move(fitted.weights);
  ASSIGN_OR_RETURN(Matrix<float> read, examples.ReadAll(context));
  Trained trained{std::move(model), std::move(fitted), std::move(read)};
  ScoreHeldOut(targets, trained);
  return trained;
}

absl::StatusOr<Matrix<float>> PredictGraphs(
    const Model& model, std::span<const LabelledGraph> graphs,
    const FeatureTable& table, Context& context) {
  ASSIGN_OR_RETURN(std::vector<Molecule> molecules,
                   MoleculesOf(graphs, model, context));
  ASSIGN_OR_RETURN(const double unknown, LookUp(model, molecules, context));
  if (std::abs(model.strength_shift * model.strength_scale) > 1 &&
      std::ranges::none_of(graphs, [](const LabelledGraph& own) {
        return own.graph.weighted();
      }))
    context.Warn("no_weights",
                 "graphs: have no edge weights, but the model learned from "
                 "weights unlike 1");
  if (unknown > 0.5)
    context.Warn("unknown_nodes",
                 "graphs: most nodes are of kinds not seen in training; "
                 "do they have the same node_labels?");
  ASSIGN_OR_RETURN(
      const Features features,
      Features::Of("graph_features", table, model.scaling, context));
  return Examples(model, molecules, features).ReadAll(context);
}

}  // namespace graphinfo
