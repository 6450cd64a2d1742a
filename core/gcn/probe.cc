#include "core/gcn/probe.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/base/random.h"
#include "core/gcn/discriminant.h"

namespace graphinfo {
namespace {

// More add little to a linear fit, or to the third digit of its accuracy.
constexpr size_t kMostNodes = 50'000;

constexpr size_t kLargestSystem = 10'000;

}  // namespace

void NodeLabels::DrawRoles(uint64_t seed) {
  roles.assign(of_node.size(), Role::kNone);
  std::vector<size_t> seen(classes);
  for (const uint32_t node :
       RandomStream(seed, "split").Choose(roles.size(), roles.size())) {
    if (of_node[node] != kUnlabelled)
      roles[node] =
          seen[of_node[node]]++ % 2 == 0 ? Role::kTrain : Role::kValidation;
  }
}

absl::StatusOr<Probe> Probe::Make(const NodeLabels& labels,
                                  const Points& features, uint64_t seed) {
  Probe probe;
  probe.labels_ = &labels;
  for (uint32_t node = 0; node < labels.of_node.size(); ++node) {
    const Role role = labels.roles[node];
    if (role != Role::kNone && labels.of_node[node] != NodeLabels::kUnlabelled)
      probe.nodes_[static_cast<size_t>(role) - 1].push_back(node);
  }
  if (labels.classes < 2 || labels.classes > kMostClasses)
    return Invalid("labels: has ", labels.classes,
                   " classes; the probe needs from 2 to ", kMostClasses);
  if (probe.nodes_[0].empty() || probe.nodes_[1].empty())
    return Invalid(
        "labels, split: the probe needs labelled nodes marked train and val, "
        "and has ",
        probe.nodes_[0].size(), " and ", probe.nodes_[1].size());
  const size_t d = features.dimensions();
  for (std::vector<uint32_t>& nodes : probe.nodes_) {
    const size_t most = d > kLargestSystem ? kLargestSystem : kMostNodes;
    if (nodes.size() <= most) continue;
    RandomStream(seed, "probe").Shuffle<uint32_t>(nodes);
    nodes.resize(most);
    std::ranges::sort(nodes);
  }

  std::vector<double> lows(features.row(0), features.row(1));
  probe.factors_ = lows;
  probe.means_.resize(d);
  size_t zeros = 0;
  for (size_t i = 0; i < features.size(); ++i) {
    for (size_t j = 0; j < d; ++j) {
      probe.means_[j] += features(i, j);
      zeros += features(i, j) == 0 ? 1 : 0;
      lows[j] = std::min(lows[j], features(i, j));
      probe.factors_[j] = std::max(probe.factors_[j], features(i, j));
    }
  }
  // Columns of mostly zeros are counts, such as of words, which share a unit.
  const bool counts = 10 * zeros > 9 * d * features.size();
  for (size_t j = 0; j < d; ++j) {
    const double range = probe.factors_[j] - lows[j];
    probe.factors_[j] = range == 0 ? 0 : counts ? 1 : 1 / range;
    probe.means_[j] /= static_cast<double>(features.size());
  }
  return probe;
}

double Probe::Majority() const {
  std::vector<double> sizes(labels_->classes);
  for (const uint32_t node : nodes_[1]) ++sizes[labels_->of_node[node]];
  return std::ranges::max(sizes) / static_cast<double>(nodes_[1].size());
}

void Probe::Prepare(const double* row, double one, double* out) const {
  for (size_t j = 0; j < means_.size(); ++j)
    out[j] = (row[j] - one * means_[j]) * factors_[j];
}

absl::StatusOr<Probe::Scores> Probe::Score(const Points& features,
                                           std::span<const double> ones,
                                           const Context& context) const {
  const size_t d = features.dimensions();
  Matrix<double> x(nodes_[0].size(), d);
  std::vector<int32_t> classes(x.rows());
  RETURN_IF_ERROR(context.ParallelEach(x.rows(), d, [&](size_t i) {
    const uint32_t node = nodes_[0][i];
    Prepare(features.row(node), ones[node], x.row(i));
    classes[i] = labels_->of_node[node];
  }));
  ASSIGN_OR_RETURN(
      const Discriminant fit,
      Discriminant::Fit(std::move(x), classes, labels_->classes, {}, context));
  const auto accuracy = [&](std::span<const uint32_t> nodes) {
    std::atomic<size_t> right = 0;
    context
        .ParallelFor(
            nodes.size(), Context::RowGrain(d),
            [&](size_t begin, size_t end) {
              std::vector<double> row(d);
              size_t own = 0;
              for (const uint32_t node : nodes.subspan(begin, end - begin)) {
                Prepare(features.row(node), ones[node], row.data());
                own += fit.Predict(row.data()) == labels_->of_node[node];
              }
              right += own;
            })
        .IgnoreError();
    return static_cast<double>(right) / static_cast<double>(nodes.size());
  };
  Scores scores{accuracy(nodes_[1]), {}};
  if (!nodes_[2].empty()) scores.test = accuracy(nodes_[2]);
  RETURN_IF_ERROR(context.status());
  return scores;
}

}  // namespace graphinfo
