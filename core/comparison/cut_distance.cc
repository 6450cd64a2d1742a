#include "core/comparison/cut_distance.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/comparison/alignment.h"
#include "core/comparison/similarity.h"
#include "core/graphon/surface.h"
#include "core/linalg/products.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

constexpr size_t kExactNodes = 9;
constexpr size_t kSmallOverlay = 12;

// A step of each function, and the width on which they meet.
struct Piece {
  uint32_t first;
  uint32_t second;
  double width;
};

Order InTurn(size_t count) {
  Order order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Order Through(const Order& order, Order places) {
  for (uint32_t& place : places) place = order[place];
  return places;
}

class Pair {
 public:
  Pair(const StepFunction& first, const StepFunction& second)
      : a_(first), b_(second) {}

  // Lays the steps side by side in those orders.
  std::vector<Piece> Overlay(const Order& first, const Order& second) const {
    std::vector<Piece> pieces;
    double used_a = 0;
    double used_b = 0;
    for (size_t i = 0, j = 0; i < first.size() && j < second.size();) {
      const double width =
          std::min(a_.widths[first[i]] - used_a, b_.widths[second[j]] - used_b);
      pieces.push_back({first[i], second[j], width});
      used_a += width;
      used_b += width;
      if (used_a > a_.widths[first[i]] - 1e-13) used_a = 0, ++i;
      if (used_b > b_.widths[second[j]] - 1e-13) used_b = 0, ++j;
    }
    return pieces;
  }

  double Entry(const Piece& row, const Piece& column) const {
    return row.width * column.width *
           (a_.values(row.first, column.first) -
            b_.values(row.second, column.second));
  }

  double SmallNorm(const std::vector<Piece>& pieces, double enough) const {
    Matrix<double> difference(pieces.size(), pieces.size());
    for (size_t i = 0; i < pieces.size(); ++i) {
      for (size_t j = 0; j < pieces.size(); ++j)
        difference(i, j) = Entry(pieces[i], pieces[j]);
    }
    return SmallCutNorm(difference, enough);
  }

  absl::StatusOr<Bracket> Norm(const std::vector<Piece>& pieces, uint64_t seed,
                               const Context& context) const {
    const size_t room = pieces.size() * pieces.size();
    SparseMatrix<double> difference{
        {0}, Buffer<uint32_t>(room), Buffer<double>(room)};
    for (size_t entry = 0; const Piece& row : pieces) {
      for (uint32_t j = 0; j < pieces.size(); ++j) {
        difference.indices[entry] = j;
        difference.values[entry] = Entry(row, pieces[j]);
        entry += difference.values[entry] != 0 ? 1 : 0;
      }
      difference.starts.push_back(entry);
    }
    return CutNorm(difference, seed, context);
  }

  // If one is nowhere below the other, the difference of their means is the
  // distance.
  std::optional<double> Nested() const {
    double sum = 0;
    std::array<bool, 2> signs{};
    for (size_t cell = 0;
         cell < a_.values.values().size() && !(signs[0] && signs[1]); ++cell) {
      const double gap = a_.values.values()[cell] - b_.values.values()[cell];
      sum += std::abs(gap);
      signs = {signs[0] || gap < 0, signs[1] || gap > 0};
    }
    if (signs[0] && signs[1]) return std::nullopt;
    return sum * a_.widths[0] * a_.widths[0];
  }

  // No overlay hides a gap between the sorted degrees, or a third of that
  // between the densities of triangles.
  absl::StatusOr<double> LowerBound(const Context& context) const {
    std::array<double, 2> gaps{};
    for (const Piece& piece : Overlay(ByDegree(a_.values, a_.widths),
                                      ByDegree(b_.values, b_.widths))) {
      const double gap =
          Dot({a_.values.row(piece.first), a_.widths.size()}, a_.widths) -
          Dot({b_.values.row(piece.second), b_.widths.size()}, b_.widths);
      gaps[gap > 0 ? 0 : 1] += piece.width * std::abs(gap);
    }
    const auto [low_a, high_a] = std::ranges::minmax(a_.values.values());
    const auto [low_b, high_b] = std::ranges::minmax(b_.values.values());
    const double top = std::max(high_a, high_b);
    if (std::min(low_a, low_b) < 0 || top == 0) return std::ranges::max(gaps);
    ASSIGN_OR_RETURN(const double first, Triangles(a_, top, context));
    ASSIGN_OR_RETURN(const double second, Triangles(b_, top, context));
    return std::max({gaps[0], gaps[1], top * std::abs(first - second) / 3});
  }

  absl::StatusOr<double> BestOfAllOrders(const Context& context) const {
    const Order first = InTurn(a_.widths.size());
    Order second = InTurn(b_.widths.size());
    double best = INFINITY;
    do {
      best = std::min(best, SmallNorm(Overlay(first, second), best));
    } while (best > 0 && !context.stopped() &&
             std::ranges::next_permutation(second).found);
    RETURN_IF_ERROR(context.status());
    return best;
  }

  // From the even mix, moves width round rectangles of pieces in ever smaller
  // steps.
  double BestOfMixtures(uint64_t seed) const {
    std::vector<Piece> pieces;
    for (const uint32_t i : InTurn(a_.widths.size())) {
      for (const uint32_t j : InTurn(b_.widths.size()))
        pieces.push_back({i, j, a_.widths[i] * b_.widths[j]});
    }
    double best = SmallNorm(pieces, INFINITY);
    RandomStream random(seed, "overlay");
    const size_t rows = a_.widths.size();
    const size_t columns = b_.widths.size();
    for (double step = 0.5; step > 1e-6; step *= 0.95) {
      const size_t i[] = {random.Below(rows), random.Below(rows)};
      const size_t j[] = {random.Below(columns), random.Below(columns)};
      std::vector<Piece> moved = pieces;
      const auto width = [&](int row, int column) -> double& {
        return moved[i[row] * columns + j[column]].width;
      };
      const double amount = std::min({step, width(0, 0), width(1, 1)});
      for (const int side : {0, 1}) {
        width(side, side) -= amount;
        width(side, 1 - side) += amount;
      }
      if (const double norm = SmallNorm(moved, best);
          norm < best * (1 - 1e-9)) {
        best = norm;
        pieces = moved;
      }
    }
    return best;
  }

  // The overlays worth measuring.
  absl::StatusOr<std::vector<std::vector<Piece>>> Candidates(
      bool relabel, uint64_t seed, const Context& context) const {
    const size_t n = a_.widths.size();
    ASSIGN_OR_RETURN(const Order own_a, RefinedOrder(a_.values, context));
    ASSIGN_OR_RETURN(const Order own_b, RefinedOrder(b_.values, context));
    // The other starts derive from these, so that labels do not matter.
    const Matrix<double> a = Reordered(a_.values, own_a);
    const Matrix<double> b = Reordered(b_.values, own_b);
    if (relabel && std::ranges::equal(a.values(), b.values()))
      return std::vector{1, Overlay(own_a, own_b)};
    ASSIGN_OR_RETURN(const Order line_a, SpectralOrder(a, context));
    ASSIGN_OR_RETURN(const Order line_b, SpectralOrder(b, context));
    std::vector<std::pair<Order, Order>> starts = {
        {own_a, own_b}, {Through(own_a, line_a), Through(own_b, line_b)}};
    starts.push_back(starts.back());
    std::ranges::reverse(starts.back().second);
    if (a_.graph == nullptr || b_.graph == nullptr ||
        (relabel && AlreadyAlike()))
      starts.emplace_back(InTurn(n), InTurn(b_.widths.size()));
    if (relabel && MayBeNearCopies(*a_.graph, *b_.graph)) {
      ASSIGN_OR_RETURN(starts.emplace_back(),
                       PartnersByShape(*a_.graph, *b_.graph, context));
    }
    for (uint64_t s = 0; relabel && n <= 16 && s < 30; ++s)
      starts.emplace_back(
          own_a, Through(own_b, RandomStream(seed, "orders", s).Choose(n, n)));
    std::vector<std::vector<Piece>> overlays;
    for (auto& [first, second] : starts) {
      // Matching single edges may unbalance the large sets, so both are kept.
      overlays.push_back(Overlay(first, second));
      if (!relabel) continue;
      RETURN_IF_ERROR(
          SwapToward(Reordered(a_.values, first), b_.values, second, context));
      overlays.push_back(Overlay(first, second));
    }
    return overlays;
  }

 private:
  // Whether the entries, as given, have a correlation above a half.
  bool AlreadyAlike() const {
    const auto covariance = [](std::span<const double> x,
                               std::span<const double> y) {
      return Dot(x, y) - std::reduce(x.begin(), x.end()) *
                             std::reduce(y.begin(), y.end()) /
                             static_cast<double>(x.size());
    };
    const auto a = a_.values.values();
    const auto b = b_.values.values();
    return 2 * covariance(a, b) >
           std::sqrt(covariance(a, a) * covariance(b, b));
  }

  static absl::StatusOr<double> Triangles(const StepFunction& f, double unit,
                                          const Context& context) {
    const size_t n = f.widths.size();
    Matrix<double> scaled(n, n);
    for (size_t cell = 0; cell < n * n; ++cell)
      scaled.values()[cell] =
          f.values.values()[cell] / unit *
          std::sqrt(f.widths[cell / n] * f.widths[cell % n]);
    Matrix<double> square(n, n);
    RETURN_IF_ERROR(Multiply<double>(scaled, scaled, square.row(0), context));
    return Dot(square.values(), scaled.values());
  }

  const StepFunction& a_;
  const StepFunction& b_;
};

}  // namespace

absl::StatusOr<StepFunction> StepFunction::Of(const Graph& graph) {
  RETURN_IF_ERROR(graph.CheckUndirected());
  const size_t n = graph.size();
  if (n == 0) return Invalid(graph.name(), ": has no nodes");
  if (n > kMostNodes)
    return TooLarge(graph.name(), ": has ", n,
                    " nodes; the limit for cut_distance is ", kMostNodes,
                    ", but cut_norm has none");
  StepFunction f{std::vector(n, 1 / static_cast<double>(n)),
                 Matrix<double>::Zeros(n, n), &graph};
  for (size_t i = 0; i < n; ++i)
    graph.EachArc(i,
                  [&](uint32_t j, double weight) { f.values(i, j) = weight; });
  return f;
}

StepFunction StepFunction::Of(const GraphModel& model, double alpha) {
  const Quadrature rule = model.Integrate(256, false);
  const size_t n = rule.weights.size();
  StepFunction f{rule.weights, {n, n}};
  for (size_t i = 0; i < n; ++i)
    model.KernelRow(rule.nodes, i, rule.nodes, 0, {f.values.row(i), n});
  for (double& value : f.values.values()) value *= alpha;
  return f;
}

absl::StatusOr<CutDistance> CutDistanceBetween(const StepFunction& first,
                                               const StepFunction& second,
                                               uint64_t seed,
                                               const Context& context) {
  const Pair pair(first, second);
  const size_t n = first.widths.size();
  const size_t m = second.widths.size();
  const bool relabel =
      first.graph != nullptr && second.graph != nullptr && n == m;
  if (const auto exact = relabel ? pair.Nested() : std::nullopt)
    return CutDistance{*exact, {*exact, *exact}};
  if (relabel && n <= kExactNodes) {
    ASSIGN_OR_RETURN(const double best, pair.BestOfAllOrders(context));
    return CutDistance{best, {best, best}};
  }
  CutDistance distance{INFINITY, {0, INFINITY}};
  const auto offer = [&](Bracket norm) {
    distance.value = std::min(distance.value, norm.lower);
    distance.bracket.upper = std::min(distance.bracket.upper, norm.upper);
  };
  if (n + m <= kSmallOverlay && m <= 6) {
    ASSIGN_OR_RETURN(const double best, pair.BestOfAllOrders(context));
    offer({best, best});
  }
  if (n * m <= kSmallOverlay) {
    const double best = pair.BestOfMixtures(seed);
    offer({best, best});
  }
  ASSIGN_OR_RETURN(const auto overlays,
                   pair.Candidates(relabel, seed, context));
  for (const std::vector<Piece>& overlay : overlays) {
    if (distance.bracket.upper == 0) break;
    ASSIGN_OR_RETURN(const Bracket norm, pair.Norm(overlay, seed, context));
    offer(norm);
  }
  if (distance.bracket.upper == 0) return distance;
  ASSIGN_OR_RETURN(const double lower, pair.LowerBound(context));
  distance.bracket.lower = std::min(lower, distance.bracket.upper);
  distance.value = std::max(distance.value, distance.bracket.lower);
  return distance;
}

}  // namespace graphinfo
