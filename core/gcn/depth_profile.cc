#include "core/gcn/depth_profile.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/checks.h"
#include "core/base/quantile.h"
#include "core/base/random.h"
#include "core/graph/operators.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

constexpr int kMaxDepth = 10'000;

std::span<const double> Row(const Matrix<double>& x, size_t i) {
  return {x.row(i), x.columns()};
}

// No measure depends on the features' scale, so they are brought to about 1.
absl::StatusOr<Matrix<double>> Scaled(const Points& features,
                                      bool normalize_rows,
                                      const Context& context) {
  ASSIGN_OR_RETURN(const double largest, CheckPoints(features, 1, context));
  if (largest == 0) return Invalid(features.name(), ": are all 0");
  const size_t d = features.dimensions();
  Matrix<double> x(features.size(), d);
  RETURN_IF_ERROR(context.ParallelEach(x.rows(), d, [&](size_t i) {
    double divisor = normalize_rows ? 0 : largest;
    for (size_t j = 0; j < d && normalize_rows; ++j)
      divisor += std::abs(features(i, j));
    const double factor = divisor > 0 ? 1 / divisor : 0;
    for (size_t j = 0; j < d; ++j) x(i, j) = factor * features(i, j);
  }));
  return x;
}

// A few wild values, such as 9999, would drown a column, and the probe would
// ask for depth to average them away. Training tames them, so this does too.
void ClipWildValues(Matrix<double>& x, Context& context) {
  constexpr double kReach = 3;  // In spans of the middle four fifths.
  std::vector<double> sample;
  size_t clipped = 0;
  std::vector<std::pair<double, double>> limits(x.columns(),
                                                {-HUGE_VAL, HUGE_VAL});
  for (size_t j = 0; j < x.columns(); ++j) {
    sample.clear();
    for (size_t i = 0; i < x.rows(); i += x.rows() / 64 + 1)
      sample.push_back(x(i, j));
    if (2 * std::ranges::count(sample, 0) > std::ssize(sample)) continue;
    const double low = Quantile(sample, 0.1);
    const double high = Quantile(sample, 0.9);
    if (low < high)
      limits[j] = {low - kReach * (high - low), high + kReach * (high - low)};
  }
  for (size_t i = 0; i < x.rows(); ++i) {
    for (size_t j = 0; j < x.columns(); ++j) {
      const double own = std::clamp(x(i, j), limits[j].first, limits[j].second);
      clipped += std::exchange(x(i, j), own) != own ? 1 : 0;
    }
  }
  if (clipped > 0)
    context.Warn(
        "wild_values",
        absl::StrCat(
            "features: ", clipped,
            " values far from the rest of their column were brought nearer"));
}

// A node that shows its label cannot also teach the probe.
Matrix<double> LabelsAsFeatures(NodeLabels& labels, uint64_t seed) {
  const size_t n = labels.of_node.size();
  auto x = Matrix<double>::Zeros(n, labels.classes);
  std::vector<size_t> seen(labels.classes);
  for (const uint32_t node : RandomStream(seed, "shown").Choose(n, n)) {
    const int32_t label = labels.of_node[node];
    if (labels.roles[node] != Role::kTrain ||
        label == NodeLabels::kUnlabelled || seen[label]++ % 2 == 0)
      continue;
    x(node, label) = 1;
    labels.roles[node] = Role::kNone;
  }
  return x;
}

absl::StatusOr<Matrix<double>> RandomFeatures(size_t n, uint64_t seed,
                                              const Context& context) {
  Matrix<double> x(n, DepthOptions::kRandomFeatures);
  RETURN_IF_ERROR(context.ParallelFor(
      x.values().size(), Context::kLightGrain, [&](size_t begin, size_t end) {
        RandomStream random(seed, "features", begin);
        for (double& value : x.values().subspan(begin, end - begin))
          value = random.Normal();
      }));
  return x;
}

// Takes features one layer deeper at a time.
class Smoother {
 public:
  Smoother(const Graph& graph, const SparseMatrix<double>& shift,
           const Stationary& stationary, Matrix<double> features,
           const Context& context)
      : graph_(graph),
        shift_(shift),
        stationary_(stationary),
        context_(context),
        features_(std::move(features)),
        limit_(stationary.Amounts(features_.row(0), features_.columns())),
        next_(graph.size(), features_.columns()),
        markers_(graph.size(), 2),
        next_markers_(graph.size(), 2) {
    for (size_t i = 0; i < graph.size(); ++i) {
      markers_(i, 0) = 1;
      markers_(i, 1) = stationary.root(i) > 0 ? 1 / stationary.root(i) : 0;
    }
  }

  const Matrix<double>& features() const { return features_; }
  std::vector<double> Ones() const {
    std::vector<double> ones(graph_.size());
    for (size_t i = 0; i < ones.size(); ++i) ones[i] = markers_(i, 0);
    return ones;
  }

  absl::Status Step() {
    RETURN_IF_ERROR(
        Multiply(shift_, markers_.row(0), 2, next_markers_.row(0), context_));
    std::swap(markers_, next_markers_);
    RETURN_IF_ERROR(Multiply(shift_, features_.row(0), features_.columns(),
                             next_.row(0), context_));
    std::swap(features_, next_);
    return absl::OkStatus();
  }

  // With the distance to stationarity not yet relative.
  absl::StatusOr<Smoothness> Measure() const;

 private:
  // Sums over nodes and edges.
  struct Totals {
    double squares = 0;
    double transient = 0;
    double walk = 0;
    double smooth = 0;  // tr(H' S H)
    double cosines = 0;
    double edges = 0;
    double rows = 0;
    std::vector<double> directions = {};  // The sum of the unit rows.
  };

  void AddNode(size_t i, std::span<const double> inverse_lengths,
               Totals& totals) const;

  const Graph& graph_;
  const SparseMatrix<double>& shift_;
  const Stationary& stationary_;
  const Context& context_;
  Matrix<double> features_;
  Matrix<double> limit_;
  Matrix<double> next_;
  // A column of ones, and n times a walk from the uniform start over the roots
  // of its long run.
  Matrix<double> markers_;
  Matrix<double> next_markers_;
};

void Smoother::AddNode(size_t i, std::span<const double> inverse_lengths,
                       Totals& totals) const {
  const std::span<const double> row = Row(features_, i);
  const uint32_t component = stationary_.components().of_node[i];
  const double root = stationary_.root(i);
  if (root > 0)
    totals.walk +=
        root * std::abs(markers_(i, 1) -
                        root * stationary_.components().sizes[component]);
  thread_local std::vector<double> gaps;
  gaps.resize(row.size());
  for (size_t c = 0; c < row.size(); ++c) {
    gaps[c] = row[c] - root * limit_(component, c);
    totals.directions[c] += inverse_lengths[i] * row[c];
  }
  totals.transient += Dot(gaps, gaps);
  if (inverse_lengths[i] == 0) return;
  const double square = Dot(row, row);
  totals.squares += square;
  ++totals.rows;
  // Each edge is met from its lower end, so its far row is fetched once.
  for (size_t k = shift_.starts[i]; k < shift_.starts[i + 1]; ++k) {
    if (k + 12 < shift_.starts.back() && shift_.indices[k + 12] > i) {
      const double* later = features_.row(shift_.indices[k + 12]);
      for (size_t c = 0; c < std::min<size_t>(row.size(), 64); c += 8)
        __builtin_prefetch(later + c);
      __builtin_prefetch(&inverse_lengths[shift_.indices[k + 12]]);
    }
    const uint32_t j = shift_.indices[k];
    if (j == i) totals.smooth += shift_.values[k] * square;
    if (j <= i || inverse_lengths[j] == 0) continue;
    const double product = Dot(row, Row(features_, j));
    totals.smooth += 2 * shift_.values[k] * product;
    totals.cosines += product * inverse_lengths[i] * inverse_lengths[j];
    ++totals.edges;
  }
}

absl::StatusOr<Smoothness> Smoother::Measure() const {
  const size_t n = graph_.size();
  const size_t d = features_.columns();
  std::vector<double> inverse_lengths(n);
  RETURN_IF_ERROR(context_.ParallelEach(n, d, [&](size_t i) {
    const double square = Dot(Row(features_, i), Row(features_, i));
    inverse_lengths[i] = square > 1e-280 ? 1 / std::sqrt(square) : 0;
  }));
  const size_t grain = 64 + Context::RowGrain(d);
  std::vector<Totals> parts((n + grain - 1) / grain);
  RETURN_IF_ERROR(context_.ParallelFor(n, grain, [&](size_t begin, size_t end) {
    Totals own{.directions = std::vector<double>(d)};
    for (size_t i = begin; i < end; ++i) AddNode(i, inverse_lengths, own);
    parts[begin / grain] = std::move(own);
  }));
  const auto sum = [&](double Totals::* field) {
    double total = 0;
    for (const Totals& part : parts) total += part.*field;
    return total;
  };
  std::vector<double> directions(d);
  for (const Totals& part : parts) {
    for (size_t c = 0; c < d; ++c) directions[c] += part.directions[c];
  }
  const auto gap = [](double part, double whole) {
    return whole > 0 ? std::max(0.0, 1 - part / whole) : 0;
  };
  const double rows = sum(&Totals::rows);
  const double transient = sum(&Totals::transient);
  const double squares = sum(&Totals::squares);
  return Smoothness{transient > 1e-28 * squares ? std::sqrt(transient) : 0,
                    sum(&Totals::walk) / static_cast<double>(n),
                    gap(sum(&Totals::smooth), squares),
                    gap(sum(&Totals::cosines), sum(&Totals::edges)),
                    gap(Dot(directions, directions) - rows, rows * (rows - 1))};
}

absl::StatusOr<std::vector<Smoothness>> Descend(
    Smoother smoother, std::span<const int> depths,
    const std::optional<Probe>& probe, const Context& context) {
  ASSIGN_OR_RETURN(const Smoothness start, smoother.Measure());
  std::vector<Smoothness> by_depth;
  for (int reached = 0; const int depth : depths) {
    for (; reached < depth; ++reached) RETURN_IF_ERROR(smoother.Step());
    ASSIGN_OR_RETURN(Smoothness at, depth == 0 ? start : smoother.Measure());
    if (start.distance_to_stationarity > 0)
      at.distance_to_stationarity /= start.distance_to_stationarity;
    if (probe) {
      ASSIGN_OR_RETURN(
          const Probe::Scores scores,
          probe->Score(smoother.features(), smoother.Ones(), context));
      at.validation_accuracy = scores.validation;
      at.test_accuracy = scores.test;
    }
    by_depth.push_back(at);
  }
  return by_depth;
}

absl::Status Check(const Graph& graph, const DepthOptions& options) {
  if (graph.size() == 0) return Invalid(graph.name(), ": has no nodes");
  RETURN_IF_ERROR(CheckAscending("depths", options.depths, 0, kMaxDepth));
  if (!(options.tolerance > 0 && options.tolerance < 0.5))
    return Invalid("tolerance: is ", options.tolerance,
                   "; it must be above 0 and below 0.5");
  RETURN_IF_ERROR(graph.CheckNoNegativeWeights());
  return graph.CheckUndirected();
}

void WarnOfFaintEdges(const Graph& graph, Context& context) {
  std::vector<double> degrees = graph.Degrees();
  std::erase(degrees, 0);
  const auto faint = std::ranges::count_if(
      degrees, [](double degree) { return degree < 0.25; });
  if (2 * faint > std::ssize(degrees))
    context.Warn(
        "faint_edges",
        absl::StrCat(
            graph.name(),
            ": a few weights dwarf the rest, which a GCN's added loop then "
            "drowns, and the advice is for that; try their logs"));
}

void WarnOfMixing(const DepthReport& report, const DepthOptions& options,
                  Context& context) {
  if (!options.self_loops && report.bipartite_components > 0) {
    context.Warn("bipartite",
                 "without self_loops a walk on a bipartite component swings "
                 "for ever, so there is no mixing time");
  } else if (!report.mixing.at_most) {
    context.Warn("slow_mixing",
                 "the second eigenvalue is too near to 1 to be bounded from "
                 "above, so the mixing time has no upper bound");
  }
}

}  // namespace

absl::StatusOr<DepthReport> DepthProfile(const Graph& given,
                                         const std::optional<Points>& features,
                                         std::optional<NodeLabels> labels,
                                         const DepthOptions& options,
                                         Context& context) {
  RETURN_IF_ERROR(Check(given, options));
  // As in training, so that the unit of the weights does not set a loop's
  // share.
  const Graph unitless = given.weighted() ? given.Unitless() : Graph();
  const Graph& graph = given.weighted() ? unitless : given;
  if (labels && labels->roles.empty()) labels->DrawRoles(options.seed);
  ASSIGN_OR_RETURN(Matrix<double> x,
                   features ? Scaled(*features, options.normalize_rows, context)
                   : labels && labels->classes <= Probe::kMostClasses
                       ? LabelsAsFeatures(*labels, options.seed)
                       : RandomFeatures(graph.size(), options.seed, context));
  if (features && labels) ClipWildValues(x, context);
  std::optional<Probe> probe;
  if (labels) {
    ASSIGN_OR_RETURN(probe, Probe::Make(*labels, x, options.seed));
  }

  const Operator kind =
      options.self_loops ? Operator::kGcn : Operator::kNormalizedAdjacency;
  ASSIGN_OR_RETURN(const SparseMatrix<double> shift,
                   MakeOperator<double>(graph, kind, context));
  const Components components(graph);
  const Stationary stationary(components, DegreesOf(graph, kind));
  DepthReport report;
  report.components = components.count();
  report.largest_component = std::ranges::max(components.sizes);
  report.isolated_nodes = std::ranges::count(components.sizes, 1);
  report.bipartite_components = std::count(components.bipartite.begin(),
                                           components.bipartite.end(), true);
  absl::StatusOr<Mixing> mixing;
  absl::StatusOr<std::vector<Smoothness>> by_depth;
  Context::Fork(
      [&] {
        mixing =
            MixingOf(shift, stationary,
                     options.self_loops ? std::vector<bool>(components.count())
                                        : components.bipartite,
                     options.tolerance, context);
      },
      [&] {
        by_depth = Descend({graph, shift, stationary, std::move(x), context},
                           options.depths, probe, context);
      });
  ASSIGN_OR_RETURN(report.mixing, std::move(mixing));
  ASSIGN_OR_RETURN(report.by_depth, std::move(by_depth));
  WarnOfMixing(report, options, context);
  if (options.self_loops) WarnOfFaintEdges(graph, context);

  std::vector<double> accuracy;
  for (const Smoothness& at : report.by_depth) {
    if (at.validation_accuracy) accuracy.push_back(*at.validation_accuracy);
  }
  if (probe &&
      std::ranges::max(accuracy) <
          probe->Majority() +
              2 * std::sqrt(probe->Majority() * (1 - probe->Majority()) /
                            static_cast<double>(probe->validation_nodes())))
    context.Warn(
        "probe_at_chance",
        "at no depth does the probe clearly beat naming the largest class, so "
        "the advice rests on little; check that the rows match the nodes");
  report.advice =
      probe ? AdviseByAccuracy(options.architecture, options.depths, accuracy,
                               probe->validation_nodes(), probe->Majority())
            : AdviseBySpectrum(options.architecture, report.mixing.second.value,
                               report.largest_component > 1);
  return report;
}

}  // namespace graphinfo
