#include "core/information/jumps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <utility>

#include "core/base/random.h"
#include "core/linalg/dense.h"
#include "core/linalg/vectors.h"

// Tables here have a row for each variable, and a column for each observation.

namespace graphinfo {
namespace {

using Gate = Jumps::Gate;
using Gates = std::vector<Gate>;

constexpr size_t kMaxGates = 4;
constexpr size_t kMaxTerms = 45;
constexpr size_t kRowsPerTerm = 10;
constexpr size_t kScoutingRows = 1000;
// What a fitted number must take off the squared error, in noise variances.
constexpr double kPrice = 4;

std::span<const double> Row(const Matrix<double>& table, size_t i) {
  return {table.row(i), table.columns()};
}

Matrix<double> Dots(const Matrix<double>& a, const Matrix<double>& b) {
  Matrix<double> dots(a.rows(), b.rows());
  for (size_t i = 0; i < a.rows(); ++i) {
    for (size_t j = 0; j < b.rows(); ++j)
      dots(i, j) = Dot(Row(a, i), Row(b, j));
  }
  return dots;
}

// Adds to `sum` the first rows of `terms`, each times its weight.
void AddTerms(std::span<const double> weights, const Matrix<double>& terms,
              double* sum) {
  for (size_t t = 0; t < weights.size(); ++t) {
    const double weight = weights[t];
    for (size_t i = 0; i < terms.columns(); ++i) sum[i] += weight * terms(t, i);
  }
}

// Rows of length 1 at right angles, by Gram and Schmidt, with the same span. A
// row that adds nothing to it becomes 0.
Matrix<double> Orthonormal(Matrix<double> rows) {
  for (size_t r = 0; r < rows.rows(); ++r) {
    const std::span row(rows.row(r), rows.columns());
    const double before = Dot(row, row);
    std::vector<double> weights(r);
    for (size_t q = 0; q < r; ++q) weights[q] = -Dot(row, Row(rows, q));
    AddTerms(weights, rows, row.data());
    const double after = Dot(row, row);
    const double scale = after > 1e-8 * before ? 1 / std::sqrt(after) : 0;
    for (double& value : row) value *= scale;
  }
  return rows;
}

// The first `count` of: 1, the columns, their squares, and their products.
Matrix<double> Terms(const Points& given, size_t count) {
  constexpr double kReach = 6;  // A wild value would rule a product.
  const size_t d = given.dimensions();
  Matrix<double> terms(count, given.size());
  std::fill_n(terms.row(0), given.size(), 1);
  for (size_t i = 0; i < given.size(); ++i) {
    for (size_t j = 0; j < d; ++j)
      terms(1 + j, i) = std::clamp(given(i, j), -kReach, kReach);
  }
  for (size_t t = 1 + d, gap = 0; t < count; ++gap) {
    for (size_t j = 1; j + gap <= d && t < count; ++j, ++t)
      std::ranges::transform(Row(terms, j), Row(terms, j + gap), terms.row(t),
                             std::multiplies());
  }
  return terms;
}

// Each u becomes 1 / (1 + exp(-u)).
void Squash(std::span<double> values) {
  for (double& value : values) value = std::clamp(-value, -40.0, 40.0);
  Exp(values);
  for (double& value : values) value = 1 / (1 + value);
}

// The values of some gates. A parent comes before its children.
struct Openings {
  Openings(const Matrix<double>& terms, const Gates& gates)
      : own(Matrix<double>::Zeros(gates.size(), terms.columns())),
        units(gates.size(), terms.columns()) {
    for (size_t g = 0; g < gates.size(); ++g)
      AddTerms(gates[g].edge, terms, own.row(g));
    Squash(own.values());
    for (size_t g = 0; g < gates.size(); ++g) {
      for (size_t i = 0; i < own.columns(); ++i)
        units(g, i) = own(g, i) * Side(gates[g], i);
    }
  }

  double Side(const Gate& gate, size_t i) const {
    if (gate.parent == Gate::kNone) return 1;
    return gate.outside ? 1 - units(gate.parent, i) : units(gate.parent, i);
  }

  Matrix<double> own;
  Matrix<double> units;  // Those, times their sides.
};

// Gates with their best heights, and what they and the quadratic leave.
struct Trial {
  Gates gates;
  Matrix<double> left;
  double error = 0;
};

size_t Parameters(const Gates& gates) {
  size_t count = 0;
  for (const Gate& gate : gates) count += gate.edge.size() + 1;
  return count;
}

// Least squares over the edges, with the quadratic and the heights solved
// exactly at each step (Golub and Pereyra's variable projection).
class Regression {
 public:
  Regression(const Points& given, const Points& target, size_t terms)
      : linear_(1 + given.dimensions()),
        terms_(Terms(given, terms)),
        axes_(Orthonormal(terms_.Copy())),
        target_(1, target.size()) {
    std::copy_n(target.row(0), target.size(), target_.row(0));
  }

  Trial Try(Gates gates) const {
    Trial trial{std::move(gates), LessQuadratic(target_.Copy())};
    if (!trial.gates.empty()) {
      const Matrix<double> units =
          LessQuadratic(Openings(terms_, trial.gates).units);
      const Matrix<double> heights =
          SolveNormalEquations(Dots(units, units), Dots(units, trial.left));
      for (size_t g = 0; g < units.rows(); ++g) {
        trial.gates[g].height = heights(g, 0);
        for (size_t i = 0; i < units.columns(); ++i)
          trial.left(0, i) -= heights(g, 0) * units(g, i);
      }
    }
    trial.error = Dot(trial.left.values(), trial.left.values());
    return trial;
  }

  // Lower is better.
  double Cost(const Trial& trial) const {
    return size() * std::log(trial.error) +
           kPrice * static_cast<double>(Parameters(trial.gates));
  }

  // Levenberg and Marquardt's steps, until they gain next to nothing.
  Trial Refine(Trial trial, int steps, const Context& context) const {
    double damping = 0.01;
    for (int step = 0; step < steps && !context.stopped(); ++step) {
      const Matrix<double> slopes = LessQuadratic(Slopes(trial.gates));
      const Matrix<double> squares = Dots(slopes, slopes);
      const Matrix<double> pull = Dots(slopes, trial.left);
      const double before = trial.error;
      for (int tries = 0; tries < 6 && trial.error == before; ++tries) {
        Matrix<double> damped = squares.Copy();
        for (size_t p = 0; p < damped.rows(); ++p) damped(p, p) *= 1 + damping;
        const Matrix<double> move = SolveNormalEquations(damped, pull);
        Gates gates = trial.gates;
        for (size_t p = gates.size(); Gate& gate : gates) {
          for (double& weight : gate.edge) weight += move(p++, 0);
        }
        Trial next = Try(std::move(gates));
        damping *= next.error < before ? 0.25 : 8;
        if (next.error < before) trial = std::move(next);
      }
      if (!(before - trial.error > 0.1 * before / size())) break;
    }
    return trial;
  }

  // The few most promising gates to add to these, each on a different edge.
  Gates Scout(const Gates& gates, bool curved, RandomStream& random) const {
    constexpr size_t kKept = 3;
    constexpr double kLeastGain = 8;  // In noise variances.
    const Trial trial = Try(gates);
    const Openings open(terms_, gates);
    std::vector<std::pair<double, Gate>> found;
    const auto scout = [&](Gate place) {
      for (std::vector<double>& edge : Edges(trial, open, place, random)) {
        if (!curved && edge.size() > linear_) continue;
        place.edge = std::move(edge);
        auto best = BestShift(trial, open, place);
        if (best.first > kLeastGain * trial.error / size())
          found.push_back(std::move(best));
      }
    };
    scout({});
    for (size_t g = 0; g < gates.size(); ++g) {
      for (const bool outside : {false, true}) scout({{}, g, outside});
    }
    std::ranges::stable_sort(found, std::greater(),
                             &std::pair<double, Gate>::first);
    Gates best;
    for (size_t i = 0; i < std::min(kKept, found.size()); ++i)
      best.push_back(std::move(found[i].second));
    return best;
  }

 private:
  double size() const { return static_cast<double>(terms_.columns()); }

  Matrix<double> LessQuadratic(Matrix<double> rows) const {
    Matrix<double> weights = Dots(rows, axes_);
    for (double& weight : weights.values()) weight = -weight;
    for (size_t r = 0; r < rows.rows(); ++r)
      AddTerms(Row(weights, r), axes_, rows.row(r));
    return rows;
  }

  // Of the fit: in each height, and then in each weight of each edge.
  Matrix<double> Slopes(const Gates& gates) const {
    const Openings open(terms_, gates);
    const size_t n = terms_.columns();
    Matrix<double> slopes(Parameters(gates), n);
    std::ranges::copy(open.units.values(), slopes.row(0));
    auto through_children = Matrix<double>::Zeros(gates.size(), n);
    std::vector<double> in_edge(n);
    for (size_t g = gates.size(), p = slopes.rows(); g-- > 0;) {
      const Gate& gate = gates[g];
      for (size_t i = 0; i < n; ++i) {
        const double in_unit = gate.height + through_children(g, i);
        in_edge[i] = in_unit * open.units(g, i) * (1 - open.own(g, i));
        if (gate.parent != Gate::kNone)
          through_children(gate.parent, i) +=
              (gate.outside ? -in_unit : in_unit) * open.own(g, i);
      }
      for (size_t t = gate.edge.size(); t-- > 0;)
        std::ranges::transform(in_edge, Row(terms_, t), slopes.row(--p),
                               std::multiplies());
    }
    return slopes;
  }

  // Edges to try in a place: along the trend of what the gates leave there,
  // straight and curved; along each column and gate; and at random.
  std::vector<std::vector<double>> Edges(const Trial& trial,
                                         const Openings& open,
                                         const Gate& place,
                                         RandomStream& random) const {
    Matrix<double> rest = target_.Copy();
    Matrix<double> there = terms_.Copy();
    for (size_t i = 0; i < rest.columns(); ++i) {
      for (size_t g = 0; g < trial.gates.size(); ++g)
        rest(0, i) -= trial.gates[g].height * open.units(g, i);
      for (size_t t = 0; t < there.rows(); ++t)
        there(t, i) *= open.Side(place, i);
    }
    const Matrix<double> trend =
        SolveNormalEquations(Dots(there, terms_), Dots(there, rest));
    std::vector<std::vector<double>> edges;
    for (const size_t count : {linear_, terms_.rows()})
      edges.emplace_back(trend.row(0), trend.row(count));
    for (const Gate& gate : trial.gates) edges.push_back(gate.edge);
    for (size_t j = 1; j < linear_; ++j) edges.emplace_back(linear_)[j] = 1;
    const size_t draws = place.parent == Gate::kNone ? 6 : 1;
    for (size_t draw = 0; draw < draws * std::min<size_t>(linear_ - 2, 6);
         ++draw)
      random.Normals(edges.emplace_back(linear_));
    return edges;
  }

  // Softens the gate's edge and slides it across the rows. Returns the most
  // that it takes off the error, and where.
  std::pair<double, Gate> BestShift(const Trial& trial, const Openings& open,
                                    const Gate& gate) const {
    constexpr double kSharpness = 5;
    static constexpr std::array kShifts = {-1.3, -0.65, 0.0, 0.65, 1.3};
    auto along = Matrix<double>::Zeros(1, terms_.columns());
    AddTerms(gate.edge, terms_, along.row(0));
    const double mean = std::reduce(along.row(0), along.row(1)) / size();
    const double spread =
        std::sqrt(Dot(along.values(), along.values()) / size() - mean * mean);
    if (!(spread > 0)) return {};
    // Within a parent, it matters which way a gate faces.
    const size_t ways = gate.parent == Gate::kNone ? 1 : 2;
    const auto slope = [&](size_t s) {
      return (s < kShifts.size() ? kSharpness : -kSharpness) / spread;
    };
    const auto middle = [&](size_t s) {
      return mean + kShifts[s % kShifts.size()] * spread;
    };
    std::vector<double> side(along.columns());
    for (size_t i = 0; i < side.size(); ++i) side[i] = open.Side(gate, i);
    Matrix<double> units(ways * kShifts.size(), side.size());
    for (size_t s = 0; s < units.rows(); ++s) {
      const std::span unit(units.row(s), side.size());
      std::ranges::transform(
          along.values(), unit.begin(),
          [a = slope(s), b = middle(s)](double u) { return a * (u - b); });
      Squash(unit);
      std::ranges::transform(unit, side, unit.begin(), std::multiplies());
    }
    const Matrix<double> smooth = Dots(units, axes_);
    std::pair<double, Gate> best;
    for (size_t s = 0; s < units.rows(); ++s) {
      const double gain = std::pow(Dot(Row(units, s), trial.left.values()), 2) /
                          (Dot(Row(units, s), Row(units, s)) -
                           Dot(Row(smooth, s), Row(smooth, s)) + 1e-6);
      if (!(gain > best.first)) continue;
      best = {gain, gate};
      best.second.edge[0] -= middle(s);
      for (double& weight : best.second.edge) weight *= slope(s);
    }
    return best;
  }

  size_t linear_;  // How many terms a straight edge has.
  Matrix<double> terms_;
  Matrix<double> axes_;  // An orthonormal basis of the terms.
  Matrix<double> target_;
};

// Adds gates while they pay. They are chosen on a `few` of the rows.
absl::StatusOr<Trial> Grow(const Regression& all, const Regression& few,
                           bool curved, uint64_t seed, const Context& context) {
  RandomStream random(seed, "jumps");
  Trial best = all.Try({});
  while (best.gates.size() < kMaxGates) {
    std::vector<Trial> rivals;
    for (Gate& gate : few.Scout(best.gates, curved, random)) {
      Gates gates = best.gates;
      gates.push_back(std::move(gate));
      rivals.push_back(few.Refine(few.Try(std::move(gates)), 4, context));
    }
    if (rivals.empty()) break;
    const auto cost = [&](const Trial& trial) { return few.Cost(trial); };
    Trial next =
        all.Refine(all.Try(std::ranges::min_element(rivals, {}, cost)->gates),
                   25, context);
    RETURN_IF_ERROR(context.status());
    if (!(all.Cost(next) < all.Cost(best))) break;
    best = std::move(next);
  }
  return best;
}

}  // namespace

absl::StatusOr<Jumps> Jumps::Fit(const Points& given, const Points& target,
                                 uint64_t seed, const Context& context) {
  const size_t d = given.dimensions();
  Jumps jumps;
  for (const size_t terms : {1 + d, 1 + 2 * d, (d + 1) * (d + 2) / 2}) {
    if (terms <= std::min(kMaxTerms, given.size() / kRowsPerTerm))
      jumps.terms_ = terms;
  }
  if (jumps.terms_ == 0) return jumps;
  const Regression all(given, target, jumps.terms_);
  const Regression few(given.First(kScoutingRows), target.First(kScoutingRows),
                       jumps.terms_);
  ASSIGN_OR_RETURN(Trial best, Grow(all, few, true, seed, context));
  // One rounded edge is a good start on a corner, but leads nowhere.
  const auto curved = [&](const Gate& gate) {
    return gate.edge.size() > 1 + d;
  };
  if (std::ranges::any_of(best.gates, curved)) {
    ASSIGN_OR_RETURN(Trial straight, Grow(all, few, false, seed, context));
    if (all.Cost(straight) < all.Cost(best)) best = std::move(straight);
  }
  jumps.gates_ = std::move(best.gates);
  return jumps;
}

size_t Jumps::parameters() const { return Parameters(gates_); }

Matrix<double> Jumps::At(const Points& given) const {
  const Openings open(Terms(given, terms_), gates_);
  auto sum = Matrix<double>::Zeros(given.size(), 1);
  for (size_t g = 0; g < gates_.size(); ++g) {
    for (size_t i = 0; i < given.size(); ++i)
      sum(i, 0) += gates_[g].height * open.units(g, i);
  }
  return sum;
}

}  // namespace graphinfo
