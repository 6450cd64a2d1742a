#include "core/comparison/collection.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <set>
#include <string>

#include "core/comparison/dependence.h"
#include "core/comparison/embedding.h"
#include "core/comparison/similarity.h"
#include "core/comparison/von_neumann.h"
#include "core/graph/spectrum.h"

namespace graphinfo {
namespace {

using Result = absl::StatusOr<Measurement>;

// Runs tasks that may warn, and keeps the first warning of each kind.
absl::Status EachWarning(size_t count,
                         absl::FunctionRef<absl::Status(size_t, Context&)> task,
                         Context& context) {
  std::vector<std::vector<Warning>> warnings(count);
  RETURN_IF_ERROR(context.ParallelTry(count, [&](size_t i) {
    Context own(&context);
    absl::Status status = task(i, own);
    warnings[i] = own.warnings();
    return status;
  }));
  std::set<std::string> codes;
  for (const std::vector<Warning>& some : warnings) {
    for (const auto& [code, message] : some) {
      if (codes.insert(code).second) context.Warn(code, message);
    }
  }
  return absl::OkStatus();
}

// The measures are pairs of steps: what to keep of graph i, and what to do with
// two of those.
class Steps {
 public:
  Steps(std::span<const Graph> graphs, const MeasureOptions& options,
        Context& context)
      : graphs_(graphs), options_(options), context_(context) {}

  absl::StatusOr<Measurer> Aligned() const {
    GraphInformationOptions options = options_.information;
    const bool similarity = options_.measure == Measure::kSimilarity;
    if (!similarity && !options.dimensions)
      options.dimensions = EmbedOptions::kUsualDimensions;
    for (const Graph& graph : graphs_) RETURN_IF_ERROR(Shape::CheckSize(graph));
    return Make<Shape>(
        [&](size_t i, Context& own) {
          return Shape::Of(graphs_[i], options, own);
        },
        [=](const Shape& a, const Shape& b, Context& own) -> Result {
          if (similarity) {
            ASSIGN_OR_RETURN(const Similarity found,
                             SimilarityOf(a, b, options, own));
            return Measurement{found.value};
          }
          ASSIGN_OR_RETURN(const double value, HenzePenroseOf(a, b, own));
          return Measurement{value, {0, 1}, true};
        });
  }

  absl::StatusOr<Measurer> Dependence() const {
    struct Drawn {
      const Graph* graph;
      std::array<GraphPoints, 2> draws;
    };
    GraphInformationOptions options = options_.information;
    options.permutations = 19;  // No p-value is wanted.
    return Make<Drawn>(
        [&](size_t i, Context& own) -> absl::StatusOr<Drawn> {
          Drawn drawn{&graphs_[i], {}};
          for (const uint64_t draw : {0, 1}) {
            ASSIGN_OR_RETURN(drawn.draws[draw],
                             DrawPoints(graphs_[i], draw, options, own));
          }
          WarnOfEmbedding(graphs_[i], drawn.draws[0].arbitrary, own);
          return drawn;
        },
        [=](const Drawn& a, const Drawn& b, Context& own) -> Result {
          ASSIGN_OR_RETURN(const GraphDependence found,
                           DependenceOf(*a.graph, a.draws[0].points, *b.graph,
                                        b.draws[1].points, options, own));
          return Measurement{found.value};
        });
  }

  absl::StatusOr<Measurer> Cut() const {
    RETURN_IF_ERROR(CheckSizes(StepFunction::kMostNodes, "the cut distance"));
    return Make<StepFunction>(
        [&](size_t i, Context&) { return StepFunction::Of(graphs_[i]); },
        [seed = seed()](const StepFunction& a, const StepFunction& b,
                        Context& own) -> Result {
          ASSIGN_OR_RETURN(const CutDistance found,
                           CutDistanceBetween(a, b, seed, own));
          return Measurement{found.value, found.bracket};
        });
  }

  Measurer ById() const {
    return [graphs = graphs_, hamming = options_.measure == Measure::kHamming,
            seed = seed()](size_t i, size_t j, Context& own) -> Result {
      if (hamming) {
        ASSIGN_OR_RETURN(const NodeUnion nodes,
                         NodeUnion::Of(graphs[i], graphs[j], own));
        return Measurement{HammingDistance(graphs[i], graphs[j], nodes)};
      }
      ASSIGN_OR_RETURN(const Bracket norm,
                       CutNorm(graphs[i], graphs[j], seed, own));
      return Measurement{norm.lower, norm};
    };
  }

  absl::StatusOr<Measurer> Quantum() const {
    using State = std::pair<const Graph*, GibbsState>;
    RETURN_IF_ERROR(CheckSizes(GibbsState::kMostNodes, "a density matrix"));
    return Make<State>(
        [&](size_t i, Context& own) -> absl::StatusOr<State> {
          ASSIGN_OR_RETURN(GibbsState state,
                           GibbsState::Of(graphs_[i], options_.beta, own));
          return State{&graphs_[i], std::move(state)};
        },
        [](const State& a, const State& b, Context& own) -> Result {
          ASSIGN_OR_RETURN(const NodeUnion nodes,
                           NodeUnion::Of(*a.first, *b.first, own));
          ASSIGN_OR_RETURN(const double value,
                           QuantumJensenShannon(a.second, b.second, nodes));
          return Measurement{value};
        });
  }

  absl::StatusOr<Measurer> Heat() const {
    return Make<HeatTrace>(
        [&](size_t i, Context& own) {
          return HeatTrace::Of(graphs_[i], options_.heat_scale, seed(), own);
        },
        [](const HeatTrace& a, const HeatTrace& b, Context&) -> Result {
          return Within(EuclideanDistance(a.values, b.values),
                        2 * std::hypot(a.error, b.error));
        });
  }

  absl::StatusOr<Measurer> Lists() const {
    using List = std::vector<double>;
    const bool degrees = options_.measure == Measure::kDegreeDivergence;
    if (!degrees)
      RETURN_IF_ERROR(CheckSizes(kMostDenseNodes, "a whole spectrum"));
    return Make<List>(
        [&](size_t i, Context& own) -> absl::StatusOr<List> {
          if (degrees) return DegreeShares(graphs_[i]);
          return Spectrum(graphs_[i], Operator::kNormalizedLaplacian, own);
        },
        [=](const List& a, const List& b, Context&) -> Result {
          return Measurement{degrees ? JensenShannon(a, b)
                                     : EuclideanDistance(a, b)};
        });
  }

  absl::StatusOr<Measurer> EntropyGap() const {
    return Make<VonNeumann>(
        [&](size_t i, Context& own) -> absl::StatusOr<VonNeumann> {
          if (graphs_[i].edges() == 0) return VonNeumann{};
          return VonNeumannEntropy(graphs_[i], Operator::kLaplacian,
                                   {.seed = seed()}, own);
        },
        [](const VonNeumann& a, const VonNeumann& b, Context&) -> Result {
          return Within(std::abs(a.value - b.value), a.margin + b.margin);
        });
  }

 private:
  uint64_t seed() const { return options_.information.seed; }

  static Measurement Within(double value, double margin) {
    return {value, {std::max(value - margin, 0.0), value + margin}, margin > 0};
  }

  absl::Status CheckSizes(size_t most, const char* step) const {
    for (const Graph& graph : graphs_)
      RETURN_IF_ERROR(CheckDenseSize(graph, most, step));
    return absl::OkStatus();
  }

  template <typename Kept, typename Keep, typename Between>
  absl::StatusOr<Measurer> Make(Keep keep, Between between) const {
    const auto kept = std::make_shared<std::vector<Kept>>(graphs_.size());
    RETURN_IF_ERROR(EachWarning(
        graphs_.size(),
        [&](size_t i, Context& own) {
          ASSIGN_OR_RETURN((*kept)[i], keep(i, own));
          return absl::OkStatus();
        },
        context_));
    return [=](size_t i, size_t j, Context& own) {
      return between((*kept)[i], (*kept)[j], own);
    };
  }

  std::span<const Graph> graphs_;
  const MeasureOptions& options_;
  Context& context_;
};

}  // namespace

absl::StatusOr<Measurer> Prepare(std::span<const Graph> graphs,
                                 const MeasureOptions& options,
                                 Context& context) {
  RETURN_IF_ERROR(options.information.Check());
  const Steps steps(graphs, options, context);
  switch (options.measure) {
    case Measure::kSimilarity:
    case Measure::kHenzePenrose:
      return steps.Aligned();
    case Measure::kMutualInformation:
      return steps.Dependence();
    case Measure::kCutDistance:
      return steps.Cut();
    case Measure::kCutNorm:
    case Measure::kHamming:
      return steps.ById();
    case Measure::kQuantumJensenShannon:
      return steps.Quantum();
    case Measure::kNetLsd:
      return steps.Heat();
    case Measure::kLaplacianSpectrum:
    case Measure::kDegreeDivergence:
      return steps.Lists();
    default:
      return steps.EntropyGap();
  }
}

absl::StatusOr<Matrix<double>> CompareAll(std::span<const Graph> graphs,
                                          const MeasureOptions& options,
                                          Context& context) {
  const size_t n = graphs.size();
  if (n == 0) return Invalid("graphs: is missing");
  if (n < 2) return Invalid("graphs: has ", n, "; it takes at least 2");
  if (n > kMostCompared)
    return TooLarge("graphs: has ", n, "; the limit is ", kMostCompared);
  ASSIGN_OR_RETURN(const Measurer between, Prepare(graphs, options, context));
  auto table = Matrix<double>::Zeros(n, n);
  const auto fill_row = [&](size_t i, Context& own) {
    for (size_t j = IsDistance(options.measure) ? i + 1 : i; j < n; ++j) {
      RETURN_IF_ERROR(own.status());
      Context of_pair(&own);
      ASSIGN_OR_RETURN(const Measurement found, between(i, j, of_pair));
      table(i, j) = table(j, i) = found.value;
      if (own.warnings().empty() && !of_pair.warnings().empty())
        own.Warn(of_pair.warnings()[0].code, of_pair.warnings()[0].message);
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(EachWarning(n, fill_row, context));
  return table;
}

}  // namespace graphinfo
