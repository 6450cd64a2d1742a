#include "core/gcn/capacity.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/base/checks.h"
#include "core/base/order.h"
#include "core/base/random.h"
#include "core/base/special.h"
#include "core/gcn/graph_tests.h"

namespace graphinfo {
namespace {

constexpr size_t kBins = 256;
constexpr int kDeepWithoutMixing = 64;

using Pair = std::array<Population, 2>;
using Limits = std::optional<std::array<PopulationLimit, 2>>;

size_t MostNodes(const Pair& kinds) {
  return std::max(kinds[0].most_nodes(), kinds[1].most_nodes());
}

// Of the slowest graph. A few graphs of a model stand for all.
absl::StatusOr<std::optional<int>> MixingDepth(const Pair& kinds,
                                               const Context& context) {
  double slowest = 0;
  for (const Population& kind : kinds) {
    std::vector<double> depths(kind.model() != nullptr ? 2 : kind.count());
    RETURN_IF_ERROR(context.ParallelTry(depths.size(), [&](size_t g) {
      return kind.With(
          g, context,
          [&](const Adjacency& graph, const Walk& walk) -> absl::Status {
            ASSIGN_OR_RETURN(const std::optional<double> depth,
                             walk.Mixing(std::pow(graph.size, -2), graph.cost));
            depths[g] = depth.value_or(INFINITY);
            return absl::OkStatus();
          });
    }));
    slowest = std::max(slowest, std::ranges::max(depths));
  }
  if (slowest > 1e9) return std::nullopt;
  return static_cast<int>(slowest);
}

// The binned profiles of every graph, in units of 1 / n.
struct Observations {
  Kinds degrees;
  std::vector<Kinds> clean;  // At each depth.
  std::vector<Kinds> noisy;  // Empty without noise.
};

absl::StatusOr<Observations> Observe(const Pair& kinds,
                                     const Embedder& embedder, size_t depths,
                                     const CapacityOptions& options,
                                     const Context& context) {
  const size_t bins = std::min(kBins, MostNodes(kinds));
  const auto table = [&] {
    return Kinds{Matrix<float>(kinds[0].count(), bins),
                 Matrix<float>(kinds[1].count(), bins)};
  };
  Observations seen{table(), {}, {}};
  for (size_t k = 0; k < depths; ++k) {
    seen.clean.push_back(table());
    if (options.noise > 0) seen.noisy.push_back(table());
  }
  const auto observe = [&](size_t task) {
    const size_t kind = task < kinds[0].count() ? 0 : 1;
    const size_t g = task - kind * kinds[0].count();
    return kinds[kind].With(
        g, context, [&](const Adjacency& graph, const Walk& walk) {
          const auto n = static_cast<double>(graph.size);
          std::vector<float> values(graph.size);
          bool finite = true;
          const auto store = [&](Kinds& tables, auto entry) {
            for (size_t i = 0; i < graph.size; ++i)
              values[i] = static_cast<float>(n * entry(i));
            if (!options.embedding.identity_weights())
              finite &= std::ranges::all_of(
                  values, [](float value) { return std::abs(value) < 1e30F; });
            if (!finite) return;
            Sort(values);
            BinSorted(values, {tables[kind].row(g), bins});
          };
          const std::vector<double>& degrees = walk.degrees();
          const double volume = std::reduce(degrees.begin(), degrees.end());
          store(seen.degrees, [&](size_t i) {
            return volume > 0 ? degrees[i] / volume : 1 / n;
          });
          // The same noise at each depth, so that depths can be compared.
          std::vector<double> noise(options.noise > 0 ? graph.size : 0);
          RandomStream random(options.seed, "noise", task);
          for (double& e : noise)
            e = options.noise * (2 * random.Uniform() - 1);
          RETURN_IF_ERROR(embedder.Embed(
              graph, walk,
              [&](size_t k, std::span<const double> h) {
                store(seen.clean[k], [&](size_t i) { return h[i]; });
                if (options.noise > 0)
                  store(seen.noisy[k],
                        [&](size_t i) { return h[i] + noise[i]; });
              },
              context));
          return finite ? absl::OkStatus()
                        : Invalid(
                              "weights: the embedding overflows; the product "
                              "of their norms must be bounded");
        });
  };
  RETURN_IF_ERROR(
      context.ParallelTry(kinds[0].count() + kinds[1].count(), observe));
  return seen;
}

// Between each graph of `a` and the one `lag` further on in `b`.
double MeanDistance(const Matrix<float>& a, const Matrix<float>& b,
                    size_t lag) {
  const size_t count = std::max(a.rows(), b.rows());
  double sum = 0;
  for (size_t g = 0; g < count; ++g)
    sum += BinnedDistance({a.row(g % a.rows()), a.columns()},
                          {b.row((g + lag) % b.rows()), b.columns()});
  return sum / static_cast<double>(count);
}

std::vector<float> Binned(const Profile& profile, size_t bins) {
  std::vector<float> means(bins);
  profile.Bin(means);
  return means;
}

// `limits` are those of this embedding, if they are known.
absl::StatusOr<AtDepth> Measure(const Observations& seen, size_t k,
                                const std::array<PopulationLimit, 2>* limits,
                                double z, const Context& context) {
  const Kinds& clean = seen.clean[k];
  const Kinds& noisy = seen.noisy.empty() ? clean : seen.noisy[k];
  AtDepth at;
  at.distance = MeanDistance(clean[0], clean[1], 0);
  for (const Matrix<float>& own : clean)
    at.sampling_floor += MeanDistance(own, own, 1) / 2;
  Accuracy plug_in;
  if (limits != nullptr) {
    const Profile& first = (*limits)[0].embeddings[k];
    const Profile& second = (*limits)[1].embeddings[k];
    const size_t bins = clean[0].columns();
    at.limit_distance = first.Distance(second);
    plug_in =
        PlugInAccuracy(noisy, {Binned(first, bins), Binned(second, bins)});
  } else {
    plug_in = NearestMeanAccuracy(noisy);
  }
  ASSIGN_OR_RETURN(const Accuracy trained, TrainedAccuracy(noisy, context));
  at.accuracy = plug_in.value;
  at.interval = plug_in.Interval(z);
  at.trained_accuracy = trained.value;
  at.trained_interval = trained.Interval(z);
  return at;
}

void Judge(Capacity& result, size_t graphs) {
  const auto best = [](const AtDepth& at) {
    return std::max(at.accuracy, at.trained_accuracy);
  };
  const auto separates = [&](const AtDepth& at) {
    return best(at) >= 0.6 &&
           std::max(at.interval[0], at.trained_interval[0]) > 0.5;
  };
  const AtDepth& deep = result.deep;
  const AtDepth* peak = &result.by_depth.front();
  const AtDepth* last = nullptr;
  double most = std::max(deep.interval[1], deep.trained_interval[1]);
  for (const AtDepth& at : result.by_depth) {
    if (best(at) > best(*peak)) peak = &at;
    if (separates(at)) last = &at;
    most = std::max({most, at.interval[1], at.trained_interval[1]});
  }
  const std::string at_peak =
      absl::StrFormat("%.0f%% at depth %d", 100 * best(*peak), peak->depth);
  if (separates(deep)) {
    result.verdict = Verdict::kDeep;
    result.reason = absl::StrFormat(
        "The better test is right %.0f%% of the time at depth %d, and %s.%s",
        100 * best(deep), deep.depth, at_peak,
        result.delta < 1e-9
            ? " The degree profiles are the same, so deep layers "
              "rest on how degrees scatter, which a little "
              "noise hides."
            : "");
  } else if (last != nullptr) {
    result.verdict = Verdict::kShallow;
    result.reason = absl::StrFormat(
        "The better test is right %s and separates them up to depth %d, but "
        "not "
        "at depth %d (%.0f%%).",
        at_peak, last->depth, deep.depth, 100 * best(deep));
  } else if (most > 0.9) {
    result.verdict = Verdict::kTooFewGraphs;
    result.reason = absl::StrFormat(
        "The best accuracy is %s, but %d graphs cannot tell that from chance "
        "or from %.0f%%.",
        at_peak, graphs, 100 * most);
  } else {
    result.reason = absl::StrFormat(
        "Neither test reliably reaches 60%% at any depth tried; the best is "
        "%s.",
        at_peak);
  }
}

// Why Theorem 2 does not apply whatever the noise, or nothing.
std::string UnmetCondition(const Pair& kinds, const CapacityOptions& options,
                           const std::optional<int>& mixing_depth) {
  for (const Population& kind : kinds) {
    if (kind.model() == nullptr)
      return "it is about models, not observed graphs";
    if (!kind.model()->dense())
      return absl::StrCat(kind.name(), " is not in the dense regime");
    if (!kind.model()->BoundedBelow())
      return absl::StrCat("the probabilities of ", kind.name(), " reach 0");
  }
  if (!mixing_depth) return "the graphs are disconnected or bipartite";
  if (options.depths.back() < *mixing_depth)
    return absl::StrCat("no depth is past the mixing depth, ", *mixing_depth);
  if (options.embedding.linear()) return "";
  if (options.embedding.activation == Activation::kRelu)
    return "relu with weights is not a smooth activation";
  if (options.depths.back() > std::sqrt(MostNodes(kinds)))
    return "with tanh the depths must stay below the root of n";
  return "";
}

// The theorem couples the two limits and ignores sampling. But entries scatter,
// by s, and differently in the two models, which adds an excess to delta and
// takes up to excess / (2 noise) of the bound off it. So the noise must be well
// above s, and also above the excess unless the bound is too small to matter.
void StateBound(const Pair& kinds, const Limits& limits, const Kinds& deep,
                double stretch, const CapacityOptions& options,
                Capacity& result) {
  constexpr double kWellAbove = 10;
  std::string unmet = UnmetCondition(kinds, options, result.mixing_depth);
  if (unmet.empty() && !limits) unmet = "the kernel is too narrow to integrate";
  if (unmet.empty() && limits) {
    const auto n = static_cast<double>(MostNodes(kinds));
    const double delta = stretch * result.delta;
    const double s =
        stretch * std::max((*limits)[0].fluctuation, (*limits)[1].fluctuation);
    const double excess = std::max(
        0.0,
        BinnedDistance(MeanProfile(deep[0]), MeanProfile(deep[1])) - delta);
    const double bound =
        options.noise > delta / (2 * n)
            ? std::exp(n * std::log1p(-delta / (2 * options.noise * n))) / 2
            : 0;
    const double least =
        std::max({delta / (2 * n), kWellAbove * s,
                  bound > 0.025 || delta == 0 ? kWellAbove * excess : 0});
    if (options.noise > least) {
      result.error_lower_bound = bound;
      result.bound_note = absl::StrCat("An asymptotic bound, from depth ",
                                       result.mixing_depth.value_or(0), " on.");
      return;
    }
    unmet = absl::StrFormat(
        "the noise must be above %.2g to drown the sampling fluctuation",
        least);
  }
  result.bound_note =
      absl::StrCat("Theorem 2's bound is not stated: ", unmet, ".");
}

absl::Status Check(const Pair& kinds, const CapacityOptions& options,
                   Context& context) {
  constexpr double kMaxWork = 1e15;
  if (!(options.noise >= 0 && options.noise < 1e15))
    return Invalid("noise: is ", options.noise, "; it must be from 0 to 1e15");
  RETURN_IF_ERROR(
      CheckAscending("depths", options.depths, 1, CapacityOptions::kMaxDepth));
  const size_t n = MostNodes(kinds);
  if (!options.embedding.identity_weights() &&
      std::min(kinds[0].fewest_nodes(), kinds[1].fewest_nodes()) != n)
    return Invalid("weights: are n by n, so the graphs must be of one size");
  const double work = std::pow(n, 3) * options.depths.back() *
                      static_cast<double>(kinds[0].count() + kinds[1].count());
  if (!options.embedding.linear() && work > kMaxWork)
    return TooLarge("activation: costs n^3 a layer, here ", work,
                    " multiplications, and the limit is ", kMaxWork);
  for (const Population& kind : kinds) {
    const GraphModel* model = kind.model();
    if (model != nullptr && (!model->dense() || !model->BoundedBelow()))
      context.Warn("outside_theorems",
                   absl::StrCat(kind.name(),
                                ": is sparse or reaches probability 0, which "
                                "the theorems do not cover; the measured "
                                "accuracies still hold"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Capacity> GcnCapacity(const Pair& kinds,
                                     const CapacityOptions& options,
                                     Context& context) {
  RETURN_IF_ERROR(Check(kinds, options, context));
  const size_t n = MostNodes(kinds);
  Capacity result;
  ASSIGN_OR_RETURN(result.mixing_depth, MixingDepth(kinds, context));
  if (!result.mixing_depth)
    context.Warn("no_mixing",
                 "some graphs are disconnected or bipartite, so their walks "
                 "never mix and there is no mixing depth");
  const int deep = std::min(CapacityOptions::kMaxDepth,
                            result.mixing_depth.value_or(std::max(
                                kDeepWithoutMixing, options.depths.back())));
  std::vector<int> depths = options.depths;
  const auto place = std::ranges::lower_bound(depths, deep);
  const size_t deep_index = place - depths.begin();
  const bool added = place == depths.end() || *place != deep;
  if (added) depths.insert(place, deep);

  ASSIGN_OR_RETURN(const Embedder embedder,
                   Embedder::Make(options.embedding, n, depths, options.seed));
  ASSIGN_OR_RETURN(auto first, kinds[0].Limit(depths, context));
  ASSIGN_OR_RETURN(auto second, kinds[1].Limit(depths, context));
  Limits limits;
  if (first && second) limits = {*std::move(first), *std::move(second)};
  ASSIGN_OR_RETURN(const Observations seen,
                   Observe(kinds, embedder, depths.size(), options, context));
  for (const size_t kind : {0, 1}) {
    result.degree_profiles[kind] = limits
                                       ? Binned((*limits)[kind].degrees, kBins)
                                       : MeanProfile(seen.degrees[kind]);
  }
  result.delta = limits ? (*limits)[0].degrees.Distance((*limits)[1].degrees)
                        : BinnedDistance(result.degree_profiles[0],
                                         result.degree_profiles[1]);
  result.noise_threshold = result.delta / (2 * static_cast<double>(n));

  // Bonferroni, over two tests at each depth.
  const double z =
      -NormalQuantile(0.025 / (2 * static_cast<double>(depths.size())));
  const bool known = limits && options.embedding.identity_weights();
  result.by_depth.resize(depths.size());
  RETURN_IF_ERROR(
      context.ParallelTry(depths.size(), [&](size_t k) -> absl::Status {
        ASSIGN_OR_RETURN(
            result.by_depth[k],
            Measure(seen, k, known ? &*limits : nullptr, z, context));
        result.by_depth[k].depth = depths[k];
        return absl::OkStatus();
      }));
  result.deep = result.by_depth[deep_index];
  if (added)
    result.by_depth.erase(result.by_depth.begin() +
                          static_cast<ptrdiff_t>(deep_index));
  Judge(result, kinds[0].count() + kinds[1].count());
  double stretch = 0;
  for (size_t k = deep_index; k < depths.size(); ++k)
    stretch = std::max(stretch, embedder.Stretch(depths[k]));
  StateBound(kinds, limits, seen.clean[deep_index], stretch, options, result);
  return result;
}

}  // namespace graphinfo
