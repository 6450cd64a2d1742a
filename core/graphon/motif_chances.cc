#include "core/graphon/motif_chances.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace graphinfo {
namespace {

constexpr double kMostWays = 1e8;
constexpr size_t kSimulations = 64;
constexpr int kTuples = 1 << 16;  // In each.

// Blocks and edges as draws from Polya urns, which gives a Dirichlet or beta
// posterior's moments. With a `step` of 0 the urns are fixed chances.
class Urns {
 public:
  Urns(size_t blocks, double step)
      : nodes(blocks), cells(blocks * blocks), blocks_(blocks), step_(step) {}

  // Over all the ways, or over random ones.
  absl::StatusOr<Chance> Of(const Motif& motif, bool induced, uint64_t seed,
                            const Context& context) const;

  std::vector<double> nodes;
  std::vector<BlockData::Cell> cells;  // Edges, and pairs without.

 private:
  struct Way {
    const Motif& motif;
    bool induced;
    std::array<size_t, Motif::kMostNodes> blocks = {};
  };

  size_t CellOf(const Way& way, size_t a, size_t b) const {
    const auto [low, high] = std::minmax(way.blocks[a], way.blocks[b]);
    return low * blocks_ + high;
  }

  // The chance of node a's block and of its pairs with earlier nodes, given
  // theirs.
  double Step(const Way& way, size_t a, double total) const {
    const auto same =
        std::count(way.blocks.data(), &way.blocks[a], way.blocks[a]);
    double chance = (nodes[way.blocks[a]] + step_ * static_cast<double>(same)) /
                    (total + step_ * static_cast<double>(a));
    for (size_t b = 0; b < a; ++b) {
      if (!way.induced && !way.motif.joined(a, b)) continue;
      const size_t cell = CellOf(way, a, b);
      auto [present, absent] = cells[cell];
      for (size_t i = 1; step_ > 0 && i <= a; ++i) {
        for (size_t j = 0; j < (i < a ? i : b); ++j) {
          if (CellOf(way, i, j) != cell) continue;
          present += way.motif.joined(i, j) ? 1 : 0;
          absent += way.induced && !way.motif.joined(i, j) ? 1 : 0;
        }
      }
      chance *= way.motif.joined(a, b) ? present : absent;
      if (step_ > 0) chance /= present + absent;
    }
    return chance;
  }

  // Over the blocks of the nodes from a on.
  double Sum(Way& way, size_t a, double total) const {
    [[assume(a < Motif::kMostNodes)]];
    double sum = 0;
    for (size_t k = 0; k < blocks_; ++k) {
      way.blocks[a] = k;
      const double chance = Step(way, a, total);
      sum += a + 1 == way.motif.size() || chance == 0
                 ? chance
                 : chance * Sum(way, a + 1, total);
    }
    return sum;
  }

  size_t blocks_;
  double step_;
};

// `mean` gives that of one simulation.
absl::StatusOr<Chance> Simulate(
    absl::FunctionRef<absl::StatusOr<double>(size_t)> mean,
    const Context& context) {
  std::vector<double> means(kSimulations);
  RETURN_IF_ERROR(
      context.ParallelTry(kSimulations, [&](size_t s) -> absl::Status {
        ASSIGN_OR_RETURN(means[s], mean(s));
        return absl::OkStatus();
      }));
  const double value = std::reduce(means.begin(), means.end()) / kSimulations;
  double squares = 0;
  for (const double own : means) squares += (own - value) * (own - value);
  return Chance{value, std::sqrt(squares / kSimulations / (kSimulations - 1))};
}

absl::StatusOr<Chance> Urns::Of(const Motif& motif, bool induced, uint64_t seed,
                                const Context& context) const {
  const double total = std::reduce(nodes.begin(), nodes.end());
  if (std::pow(blocks_, motif.size()) <= kMostWays) {
    std::vector<double> sums(blocks_);
    RETURN_IF_ERROR(context.ParallelFor(blocks_, 1, [&](size_t k, size_t) {
      Way way{motif, induced, {k}};
      sums[k] = Step(way, 0, total) * Sum(way, 1, total);
    }));
    return Chance{std::reduce(sums.begin(), sums.end())};
  }
  std::vector<double> running(blocks_);
  std::partial_sum(nodes.begin(), nodes.end(), running.begin());
  return Simulate(
      [&](size_t s) {
        QuickStream random({seed, "motifs", s});
        Way way{motif, induced};
        double sum = 0;
        for (int tuple = 0; tuple < kTuples; ++tuple) {
          double chance = 1;
          for (size_t a = 0; a < motif.size(); ++a) {
            way.blocks[a] = std::lower_bound(running.begin(), running.end() - 1,
                                             total * random.Uniform()) -
                            running.begin();
            chance *= Step(way, a, total) * total / nodes[way.blocks[a]];
          }
          sum += chance;
        }
        return sum / kTuples;
      },
      context);
}

absl::StatusOr<Chance> SimulateNodes(const Motif& motif, bool induced,
                                     const GraphModel& model, double alpha,
                                     uint64_t seed, const Context& context) {
  const size_t size = motif.size();
  return Simulate(
      [&](size_t s) -> absl::StatusOr<double> {
        // Tuples overlap, so that each row of the kernel serves many.
        ASSIGN_OR_RETURN(const Nodes nodes,
                         model.DrawNodes(kTuples + Motif::kMostNodes, seed,
                                         absl::StrCat("motifs ", s), context));
        Matrix<double> ahead(kTuples + size - 1, size - 1);
        for (size_t i = 0; i < ahead.rows(); ++i)
          model.KernelRow(
              nodes, i, nodes, i + 1,
              {ahead.row(i), std::min(size - 1, nodes.size() - i - 1)});
        double sum = 0;
        for (size_t first = 0; first < kTuples; ++first) {
          double chance = 1;
          for (size_t a = 1; a < size; ++a) {
            for (size_t b = 0; b < a; ++b) {
              const double p = alpha * ahead(first + b, a - b - 1);
              chance *= motif.joined(a, b) ? p : induced ? 1 - p : 1;
            }
          }
          sum += chance;
        }
        return sum / kTuples;
      },
      context);
}

}  // namespace

absl::StatusOr<Chance> MotifChance(const Motif& motif, bool induced,
                                   const GraphModel& model, double alpha,
                                   uint64_t seed, const Context& context) {
  const Quadrature rule = model.Integrate(1, false);
  if (!rule.exact)
    return SimulateNodes(motif, induced, model, alpha, seed, context);
  const size_t blocks = rule.weights.size();
  Urns urns(blocks, 0);
  urns.nodes = rule.weights;
  std::vector<double> row(blocks);
  for (size_t k = 0; k < blocks; ++k) {
    model.KernelRow(rule.nodes, k, rule.nodes, 0, row);
    for (size_t l = 0; l < blocks; ++l)
      urns.cells[k * blocks + l] = {alpha * row[l], 1 - alpha * row[l]};
  }
  return urns.Of(motif, induced, seed, context);
}

absl::StatusOr<Chance> MotifChance(const Motif& motif, bool induced,
                                   const BlockData& data, const BlockFits& fits,
                                   uint64_t seed, const Context& context) {
  std::vector<double> weights = fits.Weights();
  // A fit with an empty block is the one before it, plus a node from the prior:
  // a hub to half of the graph.
  for (size_t k = weights.size(); k-- > 1;) {
    if (std::ranges::min(fits.fits[k].counts().sizes) < 0.5)
      weights[k - 1] += std::exchange(weights[k], 0);
  }
  Chance mean;
  for (size_t blocks = 1; blocks <= weights.size(); ++blocks) {
    if (weights[blocks - 1] < 1e-7) continue;
    const BlockCounts& counts = fits.fits[blocks - 1].counts();
    Urns urns(blocks, 1);
    for (size_t k = 0; k < blocks; ++k) {
      urns.nodes[k] = 1 + counts.sizes[k];
      for (size_t l = k; l < blocks; ++l)
        urns.cells[k * blocks + l] = data.Posterior(counts, k, l);
    }
    ASSIGN_OR_RETURN(const Chance own, urns.Of(motif, induced, seed, context));
    mean.value += weights[blocks - 1] * own.value;
    mean.standard_error += weights[blocks - 1] * own.standard_error;
  }
  return mean;
}

}  // namespace graphinfo
