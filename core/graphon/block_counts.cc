#include "core/graphon/block_counts.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/special.h"
#include "core/graph/operators.h"
#include "core/linalg/subspace.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

std::vector<double> RowSums(const SparseMatrix<double>& matrix) {
  std::vector<double> sums(matrix.rows());
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] = std::reduce(&matrix.values[matrix.starts[i]],
                          &matrix.values[matrix.starts[i + 1]]);
  return sums;
}

absl::Status CheckCounts(const Graph& graph) {
  absl::Status status;
  for (size_t node = 0; graph.weighted() && node < graph.size(); ++node) {
    graph.EachArc(node, [&](uint32_t target, double weight) {
      if (status.ok() && (weight != std::trunc(weight) || weight > 1e15))
        status = Invalid(graph.EdgeName(node, target), " has the weight ",
                         weight, "; counts are whole numbers up to 1e15");
    });
  }
  return status;
}

}  // namespace

BlockCounts BlockCounts::Merged(std::span<const uint32_t> into,
                                size_t count) const {
  BlockCounts merged{std::vector<double>(count),
                     std::vector<double>(count * count),
                     std::vector<double>(count * count), entropy, prior};
  for (size_t k = 0; k < blocks(); ++k) {
    merged.sizes[into[k]] += sizes[k];
    for (size_t l = 0; l < blocks(); ++l) {
      merged.edges[into[k] * count + into[l]] += edges[k * blocks() + l];
      merged.pairs[into[k] * count + into[l]] += pairs[k * blocks() + l];
    }
  }
  return merged;
}

absl::StatusOr<BlockData> BlockData::Of(const Graph& graph, EdgeLaw law,
                                        const Context& context) {
  if (graph.size() == 0) return Invalid(graph.name(), ": has no nodes");
  RETURN_IF_ERROR(graph.CheckNoNegativeWeights());
  RETURN_IF_ERROR(CheckCounts(graph));
  BlockData data;
  data.law_ = law;
  ASSIGN_OR_RETURN(data.sides_.emplace_back().edges,
                   MakeOperator<double>(graph, Operator::kAdjacency, context));
  if (graph.directed())
    data.sides_.push_back({Transposed(data.sides_[0].edges), {}});
  const auto n = static_cast<double>(graph.size());
  for (Side& side : data.sides_) {
    for (size_t i = 0; i < graph.size(); ++i) {
      const uint32_t* targets = side.edges.indices.data();
      side.middles.push_back(
          std::lower_bound(targets + side.edges.starts[i],
                           targets + side.edges.starts[i + 1], i) -
          targets);
    }
    side.factors = RowSums(side.edges);
    const double total = std::reduce(side.factors.begin(), side.factors.end());
    data.prior_rate_ = std::max(n * (n - 1), 1.0) / std::max(total, 1.0);
    for (double& factor : side.factors) {
      const double degree = std::exchange(factor, 1);
      if (law != EdgeLaw::kDegreeCorrected || total == 0) continue;
      factor = degree * n / total;
      if (degree > 0) data.constant_ += degree * std::log(factor);
    }
  }
  for (size_t arc = 0; graph.weighted() && arc < data.arcs(); ++arc)
    data.constant_ -= LogGamma(data.sides_[0].edges.values[arc] + 1) /
                      (graph.directed() ? 1 : 2);
  return data;
}

BlockCounts BlockData::Count(const Assignments& assignments,
                             size_t blocks) const {
  BlockCounts counts{std::vector<double>(blocks),
                     std::vector<double>(blocks * blocks),
                     std::vector<double>(blocks * blocks)};
  std::vector<double> leaving(blocks);
  std::vector<double> entering(blocks);
  const SparseMatrix<double>& edges = sides_[0].edges;
  for (size_t i = 0; i < size(); ++i) {
    const size_t k = assignments[i];
    ++counts.sizes[k];
    leaving[k] += sides_[0].factors[i];
    entering[k] += sides_.back().factors[i];
    counts.pairs[k * blocks + k] -=
        sides_[0].factors[i] * sides_.back().factors[i];
    double* row = &counts.edges[k * blocks];
    for (size_t arc = edges.starts[i]; arc < edges.starts[i + 1]; ++arc)
      row[assignments[edges.indices[arc]]] += edges.values[arc];
  }
  for (size_t cell = 0; cell < blocks * blocks; ++cell)
    counts.pairs[cell] += leaving[cell / blocks] * entering[cell % blocks];
  return counts;
}

double BlockData::PriorOf(const BlockCounts& counts, size_t k, size_t l) const {
  if (counts.prior)
    return k == l ? counts.prior->within : counts.prior->between;
  return law_ == EdgeLaw::kBernoulli ? 1 : prior_rate_;
}

// The evidence of Poisson cells peaks where b is their pairs over their edges,
// each cell weighted by 1 / (b + pairs). So, nearly, does that of Bernoulli
// cells, with half of the edges taken off the pairs.
double BlockData::FitPrior(const BlockCounts& counts, bool within) const {
  constexpr int kRounds = 4;
  const bool binary = law_ == EdgeLaw::kBernoulli;
  const double once = within && !directed() ? 0.5 : 1;
  const size_t blocks = counts.blocks();
  // Cells without any edge would send b to infinity.
  const double most = static_cast<double>(size() * size());
  double b = most;
  for (int round = 0; round < kRounds; ++round) {
    double all_pairs = 1e-12 / b;
    double all_edges = 1e-12 / b;
    for (size_t k = 0; k < blocks; ++k) {
      for (size_t l = directed() ? 0 : k; l < blocks; ++l) {
        if ((k == l) != within) continue;
        const double edges = once * counts.edges[k * blocks + l];
        const double pairs = std::max(
            once * counts.pairs[k * blocks + l] - (binary ? edges / 2 : 0),
            0.0);
        const double weight = 1 / (b + pairs);
        all_pairs += weight * pairs;
        all_edges += weight * edges;
      }
    }
    b = std::clamp(all_pairs / all_edges, binary ? 1.0 : 0.0, most);
  }
  return b;
}

double BlockData::ChoosePrior(BlockCounts& counts, double bound) const {
  const auto consider = [&](std::optional<FittedPrior> prior) {
    std::swap(counts.prior, prior);
    const double own = Bound(counts);
    if (own > bound) {
      bound = own;
    } else {
      counts.prior = prior;
    }
  };
  if (counts.prior) consider(std::nullopt);
  consider(FittedPrior{FitPrior(counts, true), FitPrior(counts, false)});
  return bound;
}

BlockData::Cell BlockData::Posterior(const BlockCounts& counts, size_t k,
                                     size_t l) const {
  const double once = k == l && !directed() ? 0.5 : 1;
  const double edges = once * counts.edges[k * counts.blocks() + l];
  const double pairs = once * counts.pairs[k * counts.blocks() + l];
  return {
      1 + edges,
      PriorOf(counts, k, l) +
          std::max(law_ == EdgeLaw::kBernoulli ? pairs - edges : pairs, 0.0)};
}

double BlockData::Mean(Cell cell) const {
  return cell.first /
         (cell.second + (law_ == EdgeLaw::kBernoulli ? cell.first : 0));
}

double BlockData::Bound(const BlockCounts& counts) const {
  double bound = constant_ + counts.entropy + SharesEvidence(counts.sizes);
  const auto blocks = static_cast<double>(counts.blocks());
  const double between = blocks * (blocks - 1) / (directed() ? 1 : 2);
  bound += blocks * std::log(PriorOf(counts, 0, 0)) +
           between * std::log(PriorOf(counts, 0, 1));
  if (counts.prior) bound -= FittedPrior::kPrice;
  for (size_t k = 0; k < counts.blocks(); ++k) {
    for (size_t l = directed() ? 0 : k; l < counts.blocks(); ++l) {
      const auto [first, second] = Posterior(counts, k, l);
      bound += law_ == EdgeLaw::kBernoulli
                   ? LogBeta(first, second)
                   : LogGamma(first) - first * std::log(second);
    }
  }
  return bound;
}

// The adjacency is normalised by degrees plus their mean, so that neither hubs
// nor stragglers take the eigenvectors (Qin and Rohe). A directed one has
// singular vectors instead: those of A'A, and their images.
absl::StatusOr<Matrix<double>> BlockData::Embed(size_t dimensions,
                                                const Context& context) const {
  const size_t n = size();
  std::vector<std::vector<double>> scales;
  for (const Side& side : sides_) {
    std::vector<double>& own = scales.emplace_back(RowSums(side.edges));
    const double mean =
        std::reduce(own.begin(), own.end()) / static_cast<double>(n);
    for (double& scale : own) scale = 1 / std::sqrt(scale + mean + 1e-9);
  }
  SparseMatrix<double> forward = sides_[0].edges.Copy();
  RETURN_IF_ERROR(context.ParallelEach(n, arcs() / n, [&](size_t i) {
    for (size_t arc = forward.starts[i]; arc < forward.starts[i + 1]; ++arc)
      forward.values[arc] *= scales[0][i] * scales.back()[forward.indices[arc]];
  }));
  const SparseMatrix<double> backward =
      directed() ? Transposed(forward) : SparseMatrix<double>();
  const auto map = [&](const double* x, size_t width, double* y) {
    if (!directed()) return Multiply(forward, x, width, y, context);
    Matrix<double> half(n, width);
    RETURN_IF_ERROR(Multiply(forward, x, width, half.row(0), context));
    return Multiply(backward, half.row(0), width, y, context);
  };
  ASSIGN_OR_RETURN(const LeadingPairs pairs,
                   RoughEigenpairs(map, n, dimensions, context));
  const size_t found = pairs.values.size();
  Matrix<double> images(n, found);
  RETURN_IF_ERROR(
      Multiply(forward, pairs.vectors.row(0), found, images.row(0), context));
  auto rows = Matrix<double>::Zeros(n, sides_.size() * dimensions);
  RETURN_IF_ERROR(context.ParallelEach(n, rows.columns(), [&](size_t i) {
    for (size_t j = 0; j < found; ++j) {
      rows(i, sides_.size() * j) = images(i, j);
      if (directed())
        rows(i, 2 * j + 1) =
            pairs.vectors(i, j) * std::sqrt(std::abs(pairs.values[j]));
    }
    if (law_ != EdgeLaw::kDegreeCorrected) return;
    const std::span row(rows.row(i), rows.columns());
    const double length = std::sqrt(Dot(row, row)) + 1e-100;
    for (double& entry : row) entry /= length;
  }));
  return rows;
}

double SharesEvidence(std::span<const double> sizes) {
  const auto blocks = static_cast<double>(sizes.size());
  double sum = LogGamma(blocks) -
               LogGamma(blocks + std::reduce(sizes.begin(), sizes.end()));
  for (const double size : sizes) sum += LogGamma(1 + size);
  return sum;
}

std::vector<double> LogPosteriorOfBlocks(std::span<const double> bounds) {
  std::vector<double> logs(bounds.begin(), bounds.end());
  for (size_t k = 1; k < logs.size(); ++k) logs[k] -= std::log(logs.size() - 1);
  const double top = std::ranges::max(logs);
  double total = 0;
  for (double& own : logs) total += std::exp(own -= top);
  for (double& own : logs) own -= std::log(total);
  return logs;
}

}  // namespace graphinfo
