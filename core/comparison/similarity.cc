#include "core/comparison/similarity.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/base/columns.h"
#include "core/base/random.h"
#include "core/comparison/alignment.h"
#include "core/comparison/embedding.h"
#include "core/graph/canonical.h"
#include "core/graph/spectrum.h"
#include "core/graphon/surface.h"
#include "core/information/ball_entropy.h"
#include "core/linalg/vectors.h"
#include "core/spatial/spanning_tree.h"

namespace graphinfo {
namespace {

absl::StatusOr<std::vector<uint32_t>> OrderOf(const Graph& graph,
                                              const Context& context) {
  RETURN_IF_ERROR(graph.CheckUndirected());
  RETURN_IF_ERROR(graph.CheckNoNegativeWeights());
  ASSIGN_OR_RETURN(SparseMatrix<double> adjacency,
                   MakeOperator<double>(graph, Operator::kAdjacency, context));
  // So that the unit of the weights does not matter.
  const std::span<double> weights(adjacency.values.data(), graph.arcs());
  const double largest = weights.empty() ? 1 : std::ranges::max(weights);
  for (double& weight : weights) weight /= largest;
  return CanonicalOrder(adjacency, context);
}

// A repeated eigenvalue leaves no shape to go by, so near copies are matched by
// their edges. `partners` changes only for a match of nine edges in ten.
absl::Status MatchEdges(const Graph& graph, const Graph& other, Order& partners,
                        const Context& context) {
  const size_t n = graph.size();
  std::array tables = {Matrix<double>::Zeros(n, n),
                       Matrix<double>::Zeros(n, n)};
  for (size_t i = 0; i < n; ++i) {
    for (const uint32_t j : graph.Neighbors(i)) tables[0](i, j) = 1;
    for (const uint32_t j : other.Neighbors(i)) tables[1](i, j) = 1;
  }
  const auto shared = [&](const Order& order) {
    return Dot(tables[0].values(), Reordered(tables[1], order).values());
  };
  ASSIGN_OR_RETURN(const Order first, SpectralOrder(tables[0], context));
  ASSIGN_OR_RETURN(const Order second, SpectralOrder(tables[1], context));
  std::vector<Order> starts(3, partners);
  for (uint32_t i = 0; i < n; ++i) {
    starts[1][i] = i;
    starts[2][first[i]] = second[i];
  }
  double most =
      std::max(shared(partners), 0.9 * static_cast<double>(graph.arcs()));
  for (Order& order : starts) {
    RETURN_IF_ERROR(SwapToward(tables[0], tables[1], order, context));
    if (shared(order) <= most) continue;
    most = shared(order);
    partners = order;
  }
  return absl::OkStatus();
}

// The smaller of two shapes, brought onto the other.
struct Alignment {
  static absl::StatusOr<Alignment> Of(const Shape& graph, const Shape& other,
                                      const Context& context) {
    const bool swapped = std::tuple(other.order.size(), other.digest) <
                         std::tuple(graph.order.size(), graph.digest);
    Alignment both{swapped ? other : graph, swapped ? graph : other, swapped};
    const size_t n = both.moving.order.size();
    const std::vector<size_t> axes = ColumnRange(
        0, std::min(graph.points.columns(), other.points.columns()));
    ASSIGN_OR_RETURN(both.target,
                     SelectColumns(both.fixed.points, axes, context));
    ASSIGN_OR_RETURN(both.start,
                     SelectColumns(both.moving.points, axes, context));
    if (both.same() || axes.empty()) {
      both.found = {std::vector<uint32_t>(n), both.start.Copy()};
      std::iota(both.found.partners.begin(), both.found.partners.end(), 0);
      return both;
    }
    ASSIGN_OR_RETURN(both.found,
                     Register(both.moving.cloud, both.fixed.cloud, context));
    if ((graph.arbitrary || other.arbitrary) && n <= 1000 &&
        MayBeNearCopies(graph.graph, other.graph))
      RETURN_IF_ERROR(MatchEdges(both.moving.graph, both.fixed.graph,
                                 both.found.partners, context));
    return both;
  }

  bool same() const { return moving.digest == fixed.digest; }

  const Shape& moving;
  const Shape& fixed;
  bool swapped;
  Matrix<double> start = {};
  Matrix<double> target = {};
  Registration found = {};
};

Matrix<double> ByNode(const Matrix<double>& points,
                      std::span<const uint32_t> order) {
  Matrix<double> table(points.rows(), points.columns());
  for (size_t i = 0; i < order.size(); ++i)
    std::copy_n(points.row(i), points.columns(), table.row(order[i]));
  return table;
}

void Describe(const Alignment& both, Similarity& similarity) {
  const size_t side = both.swapped ? 1 : 0;
  const std::vector<uint32_t>& partners = both.found.partners;
  similarity.coordinates[side] = ByNode(both.found.drifted, both.moving.order);
  similarity.coordinates[1 - side] = ByNode(both.target, both.fixed.order);
  similarity.pairs = Matrix<int32_t>(partners.size(), 2);
  for (size_t i = 0; i < partners.size(); ++i) {
    int32_t* pair = similarity.pairs.row(both.moving.order[i]);
    pair[side] = static_cast<int32_t>(both.moving.order[i]);
    pair[1 - side] = static_cast<int32_t>(both.fixed.order[partners[i]]);
    for (size_t k = 0; k < both.target.columns(); ++k)
      similarity.residual +=
          std::pow(both.found.drifted(i, k) - both.target(partners[i], k), 2) /
          static_cast<double>(partners.size());
  }
  similarity.residual = std::sqrt(similarity.residual);
}

}  // namespace

absl::Status Shape::CheckSize(const Graph& graph) {
  if (graph.size() == 0) return Invalid(graph.name(), ": has no nodes");
  return CheckDenseSize(graph, kMostNodes, "aligning");
}

absl::StatusOr<Shape> Shape::Of(const Graph& graph,
                                const GraphInformationOptions& options,
                                const Context& context) {
  RETURN_IF_ERROR(CheckSize(graph));
  Shape shape;
  ASSIGN_OR_RETURN(shape.order, OrderOf(graph, context));
  ASSIGN_OR_RETURN(
      GraphPoints embedded,
      GraphPoints::Of(graph, shape.order,
                      options.dimensions.value_or(kUsualDimensions),
                      options.seed, context));
  shape.points = std::move(embedded.points);
  shape.arbitrary = embedded.arbitrary;
  shape.cloud = Cloud(shape.points);
  shape.graph = graph.Permuted(shape.order);
  double unit = 0;
  for (uint32_t i = 0; i < graph.size(); ++i) {
    shape.digest = Scramble(shape.digest + 1);
    shape.graph.EachArc(i, [&](uint32_t j, double weight) {
      if (unit == 0) unit = weight;
      shape.digest =
          Digest(Digest(shape.digest, j),
                 std::bit_cast<uint32_t>(static_cast<float>(weight / unit)));
    });
  }
  ASSIGN_OR_RETURN(
      shape.self_information,
      PairInformation(shape.points, shape.points, options, context));
  return shape;
}

absl::StatusOr<Similarity> SimilarityOf(const Shape& graph, const Shape& other,
                                        const GraphInformationOptions& options,
                                        const Context& context) {
  ASSIGN_OR_RETURN(const Alignment both, Alignment::Of(graph, other, context));
  Similarity similarity;
  Describe(both, similarity);
  const EdgeInformation edges(both.moving.graph, both.fixed.graph,
                              both.found.partners);
  similarity.edge_information = edges.value;
  similarity.scaled_edge_information = edges.scaled;
  if (both.same()) {
    similarity.information = similarity.self_information =
        both.fixed.self_information;
    similarity.value = 1;
    return similarity;
  }
  if (both.target.columns() == 0) return similarity;
  // Only the rotation is kept, since the drift would flatter any pair.
  const Matrix<double> partners = Gather(both.target, both.found.partners);
  ASSIGN_OR_RETURN(similarity.information,
                   PairInformation(Procrustes(both.start, partners), partners,
                                   options, context));
  double product = 1;
  for (const bool moving : {true, false}) {
    const Shape& shape = moving ? both.moving : both.fixed;
    const Matrix<double>& used = moving ? both.start : both.target;
    double own = shape.self_information;
    if (used.columns() < shape.points.columns()) {
      ASSIGN_OR_RETURN(own, PairInformation(used, used, options, context));
    }
    product *= std::max(own, 0.0);
  }
  similarity.self_information = std::sqrt(product);
  const double share =
      product > 0 ? similarity.information / similarity.self_information : 0;
  similarity.value = (std::clamp(share, 0.0, 1.0) + edges.scaled) / 2;
  return similarity;
}

bool MayBeNearCopies(const Graph& graph, const Graph& other) {
  if (graph.size() != other.size() || !graph.CheckNoNegativeWeights().ok() ||
      !other.CheckNoNegativeWeights().ok())
    return false;
  std::array<std::vector<int64_t>, 2> degrees;
  for (size_t i = 0; i < graph.size(); ++i) {
    degrees[0].push_back(std::ssize(graph.Neighbors(i)));
    degrees[1].push_back(std::ssize(other.Neighbors(i)));
  }
  for (std::vector<int64_t>& own : degrees) std::ranges::sort(own);
  int64_t gap = 0;
  for (size_t i = 0; i < graph.size(); ++i)
    gap += std::abs(degrees[0][i] - degrees[1][i]);
  return std::cmp_less(10 * gap, graph.arcs());
}

absl::StatusOr<std::pair<Order, Order>> PartnersByShape(
    const Graph& graph, const Graph& other, const Context& context) {
  ASSIGN_OR_RETURN(const Shape first, Shape::Of(graph, {}, context));
  ASSIGN_OR_RETURN(const Shape second, Shape::Of(other, {}, context));
  ASSIGN_OR_RETURN(const Alignment both, Alignment::Of(first, second, context));
  std::pair<Order, Order> orders(both.moving.order, {});
  for (const uint32_t partner : both.found.partners)
    orders.second.push_back(both.fixed.order[partner]);
  if (both.swapped) std::swap(orders.first, orders.second);
  return orders;
}

absl::StatusOr<double> HenzePenroseOf(const Shape& graph, const Shape& other,
                                      const Context& context) {
  ASSIGN_OR_RETURN(const Alignment both, Alignment::Of(graph, other, context));
  if (both.same()) return 0;
  if (both.target.columns() == 0) return 1;
  const Matrix<double> turned =
      Procrustes(both.start, Gather(both.target, both.found.partners));
  const size_t m = turned.rows();
  const size_t n = both.target.rows();
  Matrix<double> pooled(m + n, turned.columns());
  std::ranges::copy(turned.values(), pooled.row(0));
  std::ranges::copy(both.target.values(), pooled.row(m));
  ASSIGN_OR_RETURN(const SpanningTrees tree,
                   MinimumSpanningTrees(pooled, {.sorted = false}, context));
  double cross = 0;
  for (size_t e = 0; e < tree.edges.rows(); ++e)
    cross += std::cmp_less(tree.edges(e, 0), m) &&
                     !std::cmp_less(tree.edges(e, 1), m)
                 ? 1
                 : 0;
  return std::max(0.0, 1 - cross * static_cast<double>(m + n) /
                               static_cast<double>(2 * m * n));
}

absl::StatusOr<double> EmbeddingEntropy(const Graph& graph,
                                        const GraphInformationOptions& options,
                                        Context& context) {
  RETURN_IF_ERROR(options.Check());
  if (graph.edges() == 0)
    return Invalid(graph.name(), ": has no edges, so it has no embedding");
  if (MostDimensions(graph) == 0)
    return Invalid(graph.name(), ": has only loops, so it has no embedding");
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order, OrderOf(graph, context));
  ASSIGN_OR_RETURN(
      const GraphPoints embedded,
      GraphPoints::Of(graph, order, options.dimensions, options.seed, context));
  WarnOfEmbedding(graph, embedded.arbitrary, context);
  // Points that coincide are each other's nearest, so one tree joins them.
  ASSIGN_OR_RETURN(const SpanningTrees tree,
                   MinimumSpanningTrees(embedded.points, {}, context));
  std::vector<uint32_t> leader(graph.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](uint32_t i) {
    while (leader[i] != i) i = leader[i] = leader[leader[i]];
    return i;
  };
  for (size_t e = 0; e < tree.lengths.size() && tree.lengths[e] < 2e-5; ++e)
    leader[find(tree.edges(e, 1))] = find(tree.edges(e, 0));
  std::vector<uint32_t> distinct;
  for (uint32_t i = 0; i < graph.size(); ++i) {
    if (leader[i] == i) distinct.push_back(i);
  }
  return NeighborGraphEntropy(Gather(embedded.points, distinct), options.alpha,
                              {options.NeighborsFor(distinct.size())}, context);
}

}  // namespace graphinfo
