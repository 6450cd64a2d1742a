#include "core/comparison/dependence.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/columns.h"
#include "core/base/order.h"
#include "core/comparison/node_union.h"
#include "core/comparison/registration.h"
#include "core/information/ball_entropy.h"
#include "core/information/unpaired_graphs.h"

namespace graphinfo {
namespace {

// The nodes that two graphs share, in a random order.
class Pairings {
 public:
  Pairings(const Graph& graph, const Graph& other, const NodeUnion& nodes,
           uint64_t seed)
      : graph_(graph), other_(other), partners_(graph.size(), kNone) {
    for (uint32_t j = 0; j < other.size(); ++j) {
      if (nodes.of_other[j] < graph.size()) partners_[nodes.of_other[j]] = j;
    }
    for (uint32_t i = 0; i < graph.size(); ++i) {
      if (partners_[i] != kNone) nodes_.push_back(i);
    }
    RandomStream(seed, "shared nodes").Shuffle<uint32_t>(nodes_);
  }

  std::span<const uint32_t> used() const {
    return std::span(nodes_).first(
        std::min(nodes_.size(), GraphDependence::kMostPairs));
  }

  // The node of the other graph for each. Pairing 0 is the true one.
  std::vector<uint32_t> Partners(size_t pairing, uint64_t seed) const {
    std::vector<uint32_t> partners = partners_;
    RandomStream random(seed, "pairings", pairing);
    for (size_t i = nodes_.size(); pairing > 0 && i > 1; --i)
      std::swap(partners[nodes_[i - 1]], partners[nodes_[random.Below(i)]]);
    return partners;
  }

  // Among the edges of the nodes used.
  double CommonEdges(std::span<const uint32_t> partners) const {
    double count = 0;
    for (const uint32_t i : used()) {
      for (const uint32_t j : graph_.Neighbors(i)) {
        if (partners[j] != kNone &&
            other_.Weight(partners[i], partners[j]) != 0)
          ++count;
      }
    }
    return count;
  }

 private:
  static constexpr uint32_t kNone = EdgeInformation::kUnmatched;

  const Graph& graph_;
  const Graph& other_;
  std::vector<uint32_t> partners_;
  std::vector<uint32_t> nodes_;
};

std::array<Matrix<double>, 2> Turned(const Points& x, const Points& y,
                                     std::span<const uint32_t> nodes,
                                     std::span<const uint32_t> partners) {
  std::vector<uint32_t> others;
  for (const uint32_t node : nodes) others.push_back(partners[node]);
  std::array both = {Gather(x, nodes), Gather(y, others)};
  const size_t wide = x.dimensions() > y.dimensions() ? 0 : 1;
  both[wide] = both[1 - wide].columns() == 0
                   ? Matrix<double>(nodes.size(), 0)
                   : Procrustes(both[wide], both[1 - wide]);
  return both;
}

// Whether a quarter of the points tie on some axis, as on another component's.
bool HasFlatAxis(const Matrix<double>& points) {
  const size_t n = points.rows();
  const size_t run = std::max<size_t>(n / 4, 2);
  std::vector<double> axis(n);
  for (size_t k = 0; k < points.columns(); ++k) {
    for (size_t i = 0; i < n; ++i) axis[i] = points(i, k);
    std::ranges::sort(axis);
    for (size_t i = run; i < n; ++i) {
      if (axis[i] - axis[i - run] < 1e-5) return true;
    }
  }
  return false;
}

void Standardize(std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += std::pow(value - mean, 2);
  const double spread = std::sqrt(squares / count);
  for (double& value : values)
    value = spread > 1e-9 ? (value - mean) / spread : -INFINITY;
}

// The first pairing's share of those that score as high.
double PValue(std::vector<double> first, std::vector<double> second) {
  Standardize(first);
  Standardize(second);
  double reached = 0;
  for (size_t p = 0; p < first.size(); ++p) {
    if (std::max(first[p], second[p]) >= std::max(first[0], second[0]) - 1e-9)
      ++reached;
  }
  return reached / static_cast<double>(first.size());
}

}  // namespace

absl::StatusOr<GraphPoints> DrawPoints(const Graph& graph, uint64_t draw,
                                       const GraphInformationOptions& options,
                                       const Context& context) {
  RandomStream random(options.seed, "node order", draw);
  const uint64_t seed = random.Bits();
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order,
                   RandomOrder(graph.size(), random, context));
  ASSIGN_OR_RETURN(
      GraphPoints drawn,
      GraphPoints::Of(graph, order, options.dimensions, seed, context));
  std::vector<uint32_t> places(order.size());
  for (uint32_t place = 0; place < order.size(); ++place)
    places[order[place]] = place;
  drawn.points = Gather(drawn.points, places);
  // Its ranks would be noise under the true pairing alone, since the others
  // turn the axes. So turn them at random first.
  if (HasFlatAxis(drawn.points)) {
    Matrix<double> anywhere(graph.size(), drawn.points.columns());
    for (double& entry : anywhere.values()) entry = random.Uniform() - 0.5;
    drawn.points = Procrustes(drawn.points, anywhere);
  }
  return drawn;
}

absl::StatusOr<GraphDependence> DependenceOf(
    const Graph& graph, const Points& points, const Graph& other,
    const Points& other_points, const GraphInformationOptions& options,
    Context& context) {
  constexpr size_t kLeastShared = 3;
  ASSIGN_OR_RETURN(const NodeUnion nodes, NodeUnion::Of(graph, other, context));
  if (nodes.shared < kLeastShared)
    return Invalid(other.name(), ": shares ", nodes.shared, " node ids with ",
                   graph.name(), "; it takes at least ", kLeastShared);
  const Pairings pairings(graph, other, nodes, options.seed);
  const std::span<const uint32_t> used = pairings.used();
  std::vector<double> order(options.permutations + 1);  // Minus the entropy.
  std::vector<double> common(order.size());
  RETURN_IF_ERROR(context.ParallelTry(order.size(), [&](size_t p) {
    const std::vector<uint32_t> partners = pairings.Partners(p, options.seed);
    common[p] = pairings.CommonEdges(partners);
    const auto both = Turned(points, other_points, used, partners);
    if (both[0].columns() == 0) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Matrix<double> table,
                     Beside({both[0], both[1]}, context));
    ASSIGN_OR_RETURN(const Matrix<double> ranks, Copula(table, context));
    ASSIGN_OR_RETURN(
        const double entropy,
        NeighborGraphEntropy(ranks, options.alpha,
                             {options.NeighborsFor(used.size())}, context));
    order[p] = -entropy;
    return absl::OkStatus();
  }));
  const std::vector<uint32_t> partners = pairings.Partners(0, options.seed);
  const EdgeInformation edges(graph, other, partners);
  std::vector<uint32_t> sorted(used.begin(), used.end());
  std::ranges::sort(sorted);
  auto both = Turned(points, other_points, sorted, partners);
  GraphDependence result{
      order[0] -
          std::reduce(order.begin() + 1, order.end()) / options.permutations,
      PValue(order, common),
      edges.value,
      edges.scaled,
      Matrix<int32_t>(sorted.size(), 2),
      {std::move(both[0]), std::move(both[1])}};
  for (size_t i = 0; i < sorted.size(); ++i) {
    result.pairs(i, 0) = static_cast<int32_t>(sorted[i]);
    result.pairs(i, 1) = static_cast<int32_t>(partners[sorted[i]]);
  }
  if (options.reference == CopulaReference::kEmpirical) {
    ASSIGN_OR_RETURN(result.value,
                     PairInformation(result.coordinates[0],
                                     result.coordinates[1], options, context));
  }
  return result;
}

}  // namespace graphinfo
