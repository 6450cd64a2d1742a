#include "core/comparison/embedding.h"

#include <algorithm>
#include <cmath>

#include "core/base/checks.h"
#include "core/base/columns.h"
#include "core/comparison/isomap.h"
#include "core/graph/components.h"
#include "core/graph/spectrum.h"

namespace graphinfo {
namespace {

double AxisScale(const EmbedOptions& options, double value, double volume) {
  switch (options.kind) {
    case EmbeddingKind::kCommuteTime:
      return std::sqrt(volume / value);
    case EmbeddingKind::kDiffusionMap:
      return std::pow(std::abs(1 - value), options.time) * std::sqrt(volume);
    case EmbeddingKind::kHeatKernel:
      return std::exp(-options.time * value / 2);
    default:
      return 1;
  }
}

// The first `count` axes, or all there are.
absl::StatusOr<GraphEmbedding> Axes(const Graph& graph, size_t count,
                                    const EmbedOptions& options,
                                    const Context& context) {
  if (options.kind == EmbeddingKind::kIsomap)
    return Isomap(graph, count, options.seed, context);
  ASSIGN_OR_RETURN(LowModes modes, FindLowModes(graph, count, context));
  std::vector<double> scales(modes.values.size());
  for (size_t k = 0; k < scales.size(); ++k)
    scales[k] = AxisScale(options, modes.values[k], modes.volumes[k]);
  const std::vector<double> degrees = graph.Degrees();
  for (size_t i = 0; i < graph.size(); ++i) {
    const double root =
        options.kind == EmbeddingKind::kHeatKernel || degrees[i] == 0
            ? 1
            : std::sqrt(degrees[i]);
    for (size_t k = 0; k < scales.size(); ++k)
      modes.vectors(i, k) *= scales[k] / root;
  }
  return GraphEmbedding{std::move(modes.vectors), std::move(modes.values)};
}

absl::StatusOr<GraphEmbedding> Cut(const GraphEmbedding& axes, size_t count,
                                   const Context& context) {
  const std::vector<double>& values = axes.eigenvalues;
  ASSIGN_OR_RETURN(
      Matrix<double> coordinates,
      SelectColumns(axes.coordinates, ColumnRange(0, count), context));
  GraphEmbedding embedding{std::move(coordinates),
                           {values.data(), values.data() + count}};
  if (count > 0 && count < values.size())
    embedding.gap = std::abs(values[count] - values[count - 1]);
  return embedding;
}

}  // namespace

size_t MostDimensions(const Graph& graph) {
  return graph.size() - Components(graph).count();
}

absl::StatusOr<GraphEmbedding> EmbedGraph(const Graph& graph,
                                          const EmbedOptions& options,
                                          const Context& context) {
  RETURN_IF_ERROR(graph.CheckUndirected());
  RETURN_IF_ERROR(graph.CheckNoNegativeWeights());
  RETURN_IF_ERROR(CheckFinite("time", options.time, 0));
  const size_t most = MostDimensions(graph);
  if (most == 0)
    return Invalid(graph.name(), ": has no edges, so it has no embedding");
  if (options.dimensions &&
      (*options.dimensions < 1 || std::cmp_greater(*options.dimensions, most)))
    return Invalid("dimensions: is ", *options.dimensions,
                   "; it must be from 1 to ", most, ", the nodes of ",
                   graph.name(), " less its components");
  const size_t count = options.dimensions.value_or(
      std::min(EmbedOptions::kUsualDimensions, most));
  ASSIGN_OR_RETURN(GraphEmbedding axes,
                   Axes(graph, count + 1, options, context));
  ASSIGN_OR_RETURN(GraphEmbedding embedding, Cut(axes, count, context));
  if (options.dimensions || !embedding.arbitrary()) return embedding;
  const size_t widest = std::min(count + EmbedOptions::kMostAdded, most);
  ASSIGN_OR_RETURN(axes, Axes(graph, widest + 1, options, context));
  for (size_t wider = count + 1; wider <= widest; ++wider) {
    ASSIGN_OR_RETURN(GraphEmbedding whole, Cut(axes, wider, context));
    if (!whole.arbitrary()) return whole;
  }
  return embedding;
}

void WarnOfEmbedding(const Graph& graph, bool arbitrary, Context& context) {
  if (const size_t count = Components(graph).count(); count > 1)
    context.Warn("disconnected",
                 absl::StrCat(graph.name(), ": has ", count,
                              " components, and only distances within one have "
                              "a meaning in its embedding"));
  if (arbitrary)
    context.Warn("repeated_eigenvalue",
                 absl::StrCat(graph.name(),
                              ": its last eigenvalue is also the next, so some "
                              "axes are one choice among many"));
}

}  // namespace graphinfo
