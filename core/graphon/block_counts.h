#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/graphon/clustering.h"
#include "core/linalg/sparse.h"

namespace graphinfo {

// The law of an edge between nodes i and j, in blocks k and l.
enum class EdgeLaw {
  kBernoulli,  // Present with probability g_kl, which is Beta(1, 1).
  // A Poisson count of mean g_kl, which is exponential about the graph's mean.
  kPoisson,
  // The same with mean t_i t_j g_kl, where t is a degree over the mean degree.
  kDegreeCorrected,
};

// Priors on g fitted to the graph: Beta(1, b), or exponential of rate b, with
// one b within blocks and one between them. Under the fixed priors above, each
// of the K^2 / 2 pairs of blocks costs the log of its size even if it has no
// edge, which merges blocks past about sqrt(n) of them (Peixoto 2014).
struct FittedPrior {
  // What a bound pays, in nats, for the choice of the two numbers.
  static constexpr double kPrice = 10;

  double within;
  double between;
};

// What a fit needs to know of the blocks. Tables sum over ordered pairs of
// nodes, so an undirected edge counts twice.
struct BlockCounts {
  size_t blocks() const { return sizes.size(); }
  // Block k becomes part of block into[k].
  BlockCounts Merged(std::span<const uint32_t> into, size_t count) const;

  std::vector<double> sizes;
  std::vector<double> edges;  // Row by row.
  std::vector<double> pairs;  // Each weighted by t_i t_j.
  double entropy = 0;         // Of the nodes' memberships.
  std::optional<FittedPrior> prior = {};
};

// A graph without loops, as a block model sees it. The shares of the blocks are
// Dirichlet(1).
class BlockData {
 public:
  static absl::StatusOr<BlockData> Of(const Graph& graph, EdgeLaw law,
                                      const Context& context);

  // The edges that leave each node; then, if directed, those that enter it.
  struct Side {
    SparseMatrix<double> edges;
    std::vector<double> factors;       // t
    std::vector<size_t> middles = {};  // Where each row passes the diagonal.
  };
  const std::vector<Side>& sides() const { return sides_; }
  size_t size() const { return sides_[0].edges.rows(); }
  size_t arcs() const { return sides_[0].edges.starts.back(); }
  bool directed() const { return sides_.size() == 2; }
  EdgeLaw law() const { return law_; }

  BlockCounts Count(const Assignments& assignments, size_t blocks) const;

  // The posterior of g_kl: Beta(first, second), or Gamma(first, rate second).
  struct Cell {
    double first;
    double second;
  };
  Cell Posterior(const BlockCounts& counts, size_t k, size_t l) const;
  double Mean(Cell cell) const;
  // The variational bound on the log evidence (Latouche, Birmele and Ambroise).
  double Bound(const BlockCounts& counts) const;
  // Gives the counts a newly fitted prior, or the fixed one, if that raises
  // their `bound`. Returns the bound that they then have.
  double ChoosePrior(BlockCounts& counts, double bound) const;

  // Rows that are alike for the nodes of one block, most telling columns first.
  // A directed graph has two columns for each of the `dimensions`.
  absl::StatusOr<Matrix<double>> Embed(size_t dimensions,
                                       const Context& context) const;

 private:
  double PriorOf(const BlockCounts& counts, size_t k, size_t l) const;
  double FitPrior(const BlockCounts& counts, bool within) const;

  std::vector<Side> sides_;
  EdgeLaw law_ = EdgeLaw::kBernoulli;
  double prior_rate_ = 1;
  double constant_ = 0;  // The part of the likelihood that no block changes.
};

// The part of a bound that comes from the blocks' shares.
double SharesEvidence(std::span<const double> sizes);

// The log posterior of each number of blocks from 1, given their bounds. Half
// of the prior is on one block, and the rest is spread evenly.
std::vector<double> LogPosteriorOfBlocks(std::span<const double> bounds);

}  // namespace graphinfo
