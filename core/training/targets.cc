#include "core/training/targets.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

// Logits further below the best would only make slow subnormal numbers.
constexpr float kFloor = -30;
constexpr float kWildLogit = 1e6;

// Calls visit(output, the value that it should have), and returns the loss.
template <typename Visit>
double Compare(const Targets& targets, const float* read, uint32_t item,
               Visit visit) {
  const Outputs& outputs = targets.outputs;
  const double* truth = targets.values.row(item);
  if (outputs.kind == TargetKind::kNumber) {
    const double wanted = (truth[0] - outputs.shift) / outputs.scale;
    visit(0, static_cast<float>(wanted));
    return (read[0] - wanted) * (read[0] - wanted) / 2;
  }
  if (outputs.kind == TargetKind::kClass) {
    const auto wanted = static_cast<size_t>(truth[0]);
    for (size_t k = 0; k < outputs.size(); ++k)
      visit(k, k == wanted ? 1.0F : 0.0F);
    return -std::log(read[wanted]);
  }
  double loss = 0;
  for (size_t k = 0; k < outputs.size(); ++k) {
    visit(k, static_cast<float>(truth[k]));
    loss -= std::log(std::max(truth[k] != 0 ? read[k] : 1 - read[k], 1e-7F));
  }
  return loss;
}

// Groups of each class, in a random order, take turns by the roles' shares.
void Deal(const Targets& targets, std::span<const uint32_t> items,
          std::span<const uint64_t> groups, double validation, double test,
          uint64_t seed, std::vector<Role>& roles) {
  std::vector<std::vector<uint32_t>> members;
  std::map<uint64_t, size_t> places;
  for (const uint32_t item : items) {
    const size_t place =
        groups.empty()
            ? members.size()
            : places.try_emplace(groups[item], members.size()).first->second;
    if (place == members.size()) members.emplace_back();
    members[place].push_back(item);
  }
  RandomStream(seed, "split").Shuffle<std::vector<uint32_t>>(members);
  const auto class_of = [&](const std::vector<uint32_t>& group) {
    return targets.outputs.kind == TargetKind::kClass
               ? targets.values(group[0], 0)
               : 0;
  };
  std::ranges::stable_sort(members, {}, class_of);
  std::array<double, 2> owed = {0.5, 0.5};
  for (size_t g = 0; g < members.size(); ++g) {
    const auto size = static_cast<double>(members[g].size());
    owed[0] += validation * size;
    owed[1] += test * size;
    const size_t side = owed[0] >= owed[1] ? 0 : 1;
    // The first of each class is for training, as is a group that would swamp a
    // score.
    const bool held =
        g > 0 &&
        size <=
            std::max(1.0, validation * static_cast<double>(items.size()) / 4) &&
        class_of(members[g]) == class_of(members[g - 1]) && owed[side] >= 1;
    if (held) owed[side] -= size;
    for (const uint32_t item : members[g])
      roles[item] = !held       ? Role::kTrain
                    : side == 0 ? Role::kValidation
                                : Role::kTest;
  }
}

}  // namespace

Matrix<float> Outputs::Read(const Tensor& last,
                            std::span<const uint32_t> rows) const {
  const size_t count = size();
  Matrix<float> read(rows.size(), count);
  for (size_t i = 0; i < rows.size(); ++i) {
    const float* logits = last.row(rows[i]);
    const float top = *std::max_element(logits, logits + count);
    for (size_t k = 0; k < count; ++k)
      read(i, k) = kind == TargetKind::kNumber ? logits[k]
                   : kind == TargetKind::kClass
                       ? std::max(logits[k] - top, kFloor)
                       : std::clamp(-logits[k], kFloor, -kFloor);
  }
  if (kind == TargetKind::kNumber) return read;
  // Exp would hide a NaN.
  const bool sound = std::ranges::none_of(
      read.values(), [](float x) { return std::isnan(x); });
  Exp(read.values());
  for (size_t i = 0; i < rows.size(); ++i) {
    const float total = sound ? std::reduce(read.row(i), read.row(i + 1)) : NAN;
    for (float& value : std::span(read.row(i), count))
      value = kind == TargetKind::kClass || !sound ? value / total
                                                   : 1 / (1 + value);
  }
  return read;
}

Targets Targets::OfClasses(NodeLabels labels) {
  Targets targets{{TargetKind::kClass, std::move(labels.names)},
                  {},
                  Matrix<double>(labels.of_node.size(), 1),
                  std::move(labels.roles)};
  for (const int32_t label : labels.of_node) {
    targets.values(targets.known.size(), 0) = label;
    targets.known.push_back(label != NodeLabels::kUnlabelled);
  }
  return targets;
}

std::vector<uint32_t> Targets::Items(Role role) const {
  std::vector<uint32_t> items;
  for (uint32_t item = 0; item < size(); ++item) {
    if (known[item] && roles[item] == role) items.push_back(item);
  }
  return items;
}

absl::Status Targets::Split(double share, std::span<const uint64_t> groups,
                            uint64_t seed, Context& context) {
  if (outputs.kind == TargetKind::kClass &&
      (outputs.size() < 2 || outputs.size() > kMostClasses))
    return Invalid("labels: has ", outputs.size(),
                   " classes; there must be from 2 to ", kMostClasses);
  const bool drawn = roles.empty();
  if (drawn) roles.assign(size(), Role::kTrain);
  if (Items(Role::kValidation).empty()) {
    Deal(*this, Items(Role::kTrain), groups, share, drawn ? share : 0, seed,
         roles);
    if (!drawn && !Items(Role::kValidation).empty())
      context.Warn("validation_drawn",
                   "split: has no val, so some of train was set aside for it");
  }
  for (size_t item = 0; item < size(); ++item) {
    if (!known[item]) roles[item] = Role::kNone;
  }
  const std::vector<uint32_t> train = Items(Role::kTrain);
  if (train.empty())
    return Invalid("labels, split: nothing is both labelled and marked train");
  if (outputs.kind == TargetKind::kClass) {
    std::vector<bool> taught(outputs.size());
    for (const uint32_t item : train)
      taught[static_cast<size_t>(values(item, 0))] = true;
    if (const auto lacking = std::find(taught.begin(), taught.end(), false);
        lacking != taught.end())
      context.Warn("class_not_trained",
                   absl::StrCat("labels: no example of \"",
                                outputs.classes[lacking - taught.begin()],
                                "\" is marked train"));
  }
  if (outputs.kind != TargetKind::kNumber) return absl::OkStatus();
  const auto n = static_cast<double>(train.size());
  double reach = 0;
  double squares = 0;
  for (const uint32_t item : train) outputs.shift += values(item, 0) / n;
  for (const uint32_t item : train)
    reach = std::max(reach, std::abs(values(item, 0) - values(train[0], 0)));
  if (reach == 0)
    return Invalid("labels: every number marked train is the same");
  for (const uint32_t item : train)
    squares += std::pow((values(item, 0) - outputs.shift) / reach, 2);
  outputs.scale = reach * std::sqrt(squares / n);
  return absl::OkStatus();
}

double Targets::Teach(Tensor& last, std::span<const uint32_t> rows,
                      std::span<const uint32_t> items) const {
  const Matrix<float> read = outputs.Read(last, rows);
  const float share = 1 / static_cast<float>(items.size());
  last.ReachZeroed();
  double loss = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    float* gradient = last.gradient(rows[i]);
    // Probabilities have a floor, which would hide a divergence.
    const auto [least, most] = std::minmax_element(
        last.row(rows[i]), last.row(rows[i]) + outputs.size());
    if (std::max(-*least, *most) > kWildLogit) loss = INFINITY;
    loss += Compare(*this, read.row(i), items[i], [&](size_t k, float wanted) {
      gradient[k] = share * (read(i, k) - wanted);
    });
  }
  return loss * share;
}

Scores Targets::Score(const Matrix<float>& read,
                      std::span<const uint32_t> items) const {
  const auto n = static_cast<double>(items.size());
  Scores scores;
  // For each class: how often it is predicted, true, and both.
  std::vector<std::array<double, 3>> counts(outputs.size());
  double sum = 0;
  double squares = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    const size_t best =
        std::max_element(read.row(i), read.row(i + 1)) - read.row(i);
    bool right = true;
    scores.loss +=
        Compare(*this, read.row(i), items[i],
                [&](size_t k, float wanted) {
                  const float said =
                      (outputs.kind == TargetKind::kClass ? k == best
                                                          : read(i, k) > 0.5F)
                          ? 1
                          : 0;
                  counts[k][0] += said;
                  counts[k][1] += wanted;
                  counts[k][2] += said * wanted;
                  right = right && said == wanted;
                  sum += wanted;
                  squares += 1.0 * wanted * wanted;
                }) /
        n;
    scores.accuracy += right ? 1 : 0;
  }
  if (outputs.kind == TargetKind::kNumber) {
    const double variance = squares / n - sum * sum / (n * n);
    return {.loss = scores.loss,
            .rmse = outputs.scale * std::sqrt(2 * scores.loss),
            .r2 = variance > 1e-12 ? 1 - 2 * scores.loss / variance : 0};
  }
  scores.accuracy /= n;
  std::array<double, 3> all{};
  double classes = 0;
  for (const auto& [said, truly, both] : counts) {
    all = {all[0] + said, all[1] + truly, all[2] + both};
    if (said + truly == 0) continue;
    scores.macro_f1 += 2 * both / (said + truly);
    ++classes;
  }
  scores.macro_f1 /= std::max(classes, 1.0);
  scores.micro_precision = all[2] / std::max(all[0], 1.0);
  scores.micro_recall = all[2] / std::max(all[1], 1.0);
  scores.micro_f1 = 2 * all[2] / std::max(all[0] + all[1], 1.0);
  return scores;
}

Validation Targets::Validate(const Matrix<float>& read,
                             std::span<const uint32_t> items) const {
  const Scores scores = Score(read, items);
  return {scores.loss,
          outputs.kind == TargetKind::kNumber ? scores.r2 : scores.micro_f1};
}

}  // namespace graphinfo
